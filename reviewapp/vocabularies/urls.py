from django.urls import path

from reviewapp.review.views import retired
from reviewapp.vocabularies import views

app_name = "vocabularies"
urlpatterns = [
    path("", views.current, name="current"),
    path("upload/", views.upload, name="upload"),
    path("uploads/<int:upload_id>/", views.upload_report, name="upload_report"),
    path("uploads/<int:upload_id>/preview/", views.preview, name="preview"),
    path("uploads/<int:upload_id>/problems.csv", views.problems, name="problems"),
    path("retired/", retired.codes, name="retired"),
    path("retired/notice/", retired.notice, name="retired_notice"),
    path("retired/code/", retired.decisions, name="retired_code"),
    path("concepts/<int:concept_id>/", views.concept_page, name="concept"),
    path("<int:vocabulary_id>/embedding/", views.embedding, name="embedding"),
    path("<int:vocabulary_id>/retry/", views.retry_embedding, name="retry"),
    path("<int:vocabulary_id>/use/", views.use_release, name="use"),
    path("<int:vocabulary_id>/encoder/", views.change_encoder, name="encoder"),
]
