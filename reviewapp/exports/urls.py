from django.urls import path

from reviewapp.exports import views

app_name = "exports"
urlpatterns = [
    path("", views.export_list, name="list"),
    path("new/", views.new, name="new"),
    path("<int:export_id>/", views.detail, name="detail"),
    path("<int:export_id>/download/", views.download, name="download"),
    path("<int:export_id>/files/<str:file>", views.download, name="file"),
    path("<int:export_id>/delete/", views.delete, name="delete"),
]
