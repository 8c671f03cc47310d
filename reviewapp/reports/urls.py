from django.urls import include, path

from reviewapp.reports.views import corpus, records, report, synonyms

app_name = "reports"

_of_a_run = [
    *(
        path("" if name == "dial" else f"{name}/", report.section, {"name": name}, name=name)
        for name in report.SECTIONS
    ),
    path("records/", records.records, name="records"),
    path("summary/", report.summary, name="summary"),
    path("report.json", report.download, name="json"),
    path("refresh/", report.refresh, name="refresh"),
    path("rule/", report.rule, name="rule"),
    path("repeat/", report.repeat, name="repeat"),
]

urlpatterns = [
    path("<int:number>/report/", include(_of_a_run)),
    path("corpora/<int:corpus_id>/gatecheck/", corpus.gatecheck, name="gatecheck"),
    path("corpora/<int:corpus_id>/splits/", corpus.splits, name="splits"),
    path("synonyms/", synonyms.synonyms, name="synonyms"),
    path("synonyms/<int:synonym_id>/remove/", synonyms.remove, name="remove_synonym"),
]
