from django.urls import path

from reviewapp.erasure import views

app_name = "erasure"
urlpatterns = [
    path("projects/<int:project_id>/delete/", views.project, name="project"),
    path("projects/<int:project_id>/corpora/<int:corpus_id>/delete/", views.corpus, name="corpus"),
    path(
        "projects/<int:project_id>/corpora/documents/<int:document_id>/delete/",
        views.document,
        name="document",
    ),
    path("deletions/<int:erasure_id>/", views.detail, name="detail"),
]
