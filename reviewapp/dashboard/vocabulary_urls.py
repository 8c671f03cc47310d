from django.urls import path

from reviewapp.dashboard.views import retired, vocabulary

app_name = "vocabularies"
urlpatterns = [
    path("", vocabulary.current, name="current"),
    path("upload/", vocabulary.upload, name="upload"),
    path("uploads/<int:upload_id>/", vocabulary.upload_report, name="upload_report"),
    path("uploads/<int:upload_id>/preview/", vocabulary.preview, name="preview"),
    path("uploads/<int:upload_id>/problems.csv", vocabulary.problems, name="problems"),
    path("retired/", retired.codes, name="retired"),
    path("retired/notice/", retired.notice, name="retired_notice"),
    path("retired/code/", retired.decisions, name="retired_code"),
    path("concepts/<int:concept_id>/", vocabulary.concept_page, name="concept"),
    path("<int:vocabulary_id>/embedding/", vocabulary.embedding, name="embedding"),
    path("<int:vocabulary_id>/retry/", vocabulary.retry_embedding, name="retry"),
    path("<int:vocabulary_id>/use/", vocabulary.use_release, name="use"),
    path("<int:vocabulary_id>/encoder/", vocabulary.change_encoder, name="encoder"),
    path("<int:vocabulary_id>/adaptation/", vocabulary.adaptation, name="adaptation"),
    path("<int:vocabulary_id>/adapt/", vocabulary.use_adapted_encoder, name="adapt"),
    path("<int:vocabulary_id>/use-stock/", vocabulary.use_stock_encoder, name="use_stock"),
]
