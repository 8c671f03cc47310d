"""The lead's steps up to the point where every document has its records."""

from django.db.models import Q
from django.template.defaultfilters import pluralize
from django.urls import reverse

from reviewapp.coding.arrivals import new_documents
from reviewapp.coding.progress import progress
from reviewapp.guide import estimates
from reviewapp.guide.steps import Button, Command, Stage, Step
from reviewapp.jobs.models import Job
from reviewapp.projects.models import Corpus, CorpusUpload, Project
from reviewapp.review import document_counts
from reviewapp.runs.models import Run
from reviewapp.vocabularies.models import Vocabulary, VocabularyUpload

_NOT_ENDED = [Job.State.WAITING, Job.State.QUEUED, Job.State.RUNNING]


def upload_step(project: Project) -> Step | None:
    if (vocabulary := Vocabulary.current_in(project)) is None:
        return _import_under_way(project.vocabulary_uploads.filter(state__in=_NOT_ENDED).last()) or Step(
            Stage.UPLOAD,
            "Upload a vocabulary",
            "The codes and their names: a spreadsheet with a column for each, or an ontology.",
            Button("Upload", reverse("vocabularies:upload", args=[project.pk]), True, file_field="file"),
            (Button("Start without a file", reverse("codebook:start", args=[project.pk]), True),),
        )
    if vocabulary.vectors and vocabulary.vectors.state == Job.State.FAILED:
        see = Button.to("See the vocabulary", "vocabularies:current", project.pk)
        return Step(Stage.UPLOAD, f"{vocabulary} could not be prepared", vocabulary.vectors.error, see)
    if not project.corpora.exists():
        return _import_under_way(project.home.corpus_uploads.filter(state__in=_NOT_ENDED).last()) or Step(
            Stage.UPLOAD,
            "Upload your documents",
            "A spreadsheet with a column of text, or text files. You see how they are read before "
            "they are imported.",
            Button("Upload", reverse("projects:upload", args=[project.pk]), True, file_field="files"),
            for_every_type=True,
        )
    return None


def coding_step(project: Project) -> Step | None:
    runs = list(
        project.runs.filter(Q(active=True) | Q(takes_over=True)).select_related("corpus").order_by("pk")
    )
    for each in runs:
        if each.state == Run.State.RUNNING and (step := _first_pass(each)):
            return step
    corpora = list(project.corpora.order_by("pk"))
    counts = document_counts.by_corpus(project, (each.pk for each in corpora))
    for corpus in corpora:
        run = next((each for each in runs if each.active and each.corpus == corpus), None)
        uncoded = counts[corpus.pk].uncoded
        if uncoded and (step := _rest_of_run(run, uncoded) if run else _first_run(project, corpus, uncoded)):
            return step
        # Once only: a document that fails again must not block the way for good.
        if run and counts[corpus.pk].failed and run.work.filter(state=Job.State.FAILED, retries=0).exists():
            return Step(
                Stage.CODE,
                f"Retry {_documents(counts[corpus.pk].failed)} that failed",
                "Until then, the results lack their mentions.",
                Button.doing("Retry", project, Command.RETRY, run.pk),
                (Button("See the causes", run.get_absolute_url()),),
            )
    return None


def _import_under_way(upload: CorpusUpload | VocabularyUpload | None) -> Step | None:
    if upload is None:
        return None
    if upload.waiting:
        see = Button("See the preview", upload.get_absolute_url())
        return Step(
            Stage.UPLOAD, f"Check how {upload} is read", "Nothing is imported until you confirm.", see
        )
    return Step(
        Stage.UPLOAD, f"Importing {upload}", "You can leave this page.", progress=(upload.percent, 100)
    )


def _first_pass(run: Run) -> Step | None:
    so_far = progress(run)
    if not (left := so_far.total - so_far.first_pass):
        return None
    return Step(
        Stage.CODE,
        f"Coding {run.corpus}: {so_far.first_pass:,} of {_documents(so_far.total)}",
        run.waiting_for
        or "Holdback finds the mentions and proposes a code for each. You can leave this page.",
        others=(Button("See the run", run.get_absolute_url()),),
        seconds=None if run.waiting_for else estimates.first_pass(run.corpus, left),
        progress=(so_far.first_pass, so_far.total),
        short="Coding",
    )


def _first_run(project: Project, corpus: Corpus, count: int) -> Step:
    others = [Button.to("Choose settings", "runs:new", project.pk, query=f"?corpus={corpus.pk}")]
    if project.reader_model:
        others.insert(
            0, Button.doing("Code without language models", project, Command.CODE_WITHOUT_MODELS, corpus.pk)
        )
    return Step(
        Stage.CODE,
        f"Code {_documents(count)} of {corpus}",
        "Holdback proposes the codes, and holds back for a person what it is unsure of.",
        Button.doing("Code the documents", project, Command.CODE, corpus.pk),
        tuple(others),
        estimates.first_pass(corpus, count),
        for_every_type=not corpus.runs.filter(active=True).exists(),
    )


def _rest_of_run(run: Run, count: int) -> Step | None:
    """None if the run is not meant for the uncoded documents, as when they are set aside for measuring."""
    if run.state == Run.State.CANCELLED and progress(run).first_pass < progress(run).total:
        why = f"{run} was stopped before it reached them."
        button = Button.doing("Resume the run", run.project, Command.RESUME, run.pk)
    elif count := new_documents(run).count():
        why = f"They get the settings of {str(run).lower()}. No earlier record or certificate changes."
        button = Button.doing("Code the new documents", run.project, Command.CODE_NEW, run.corpus_id)
    else:
        return None
    return Step(
        Stage.CODE,
        f"Code {_documents(count)} of {run.corpus}",
        why,
        button,
        seconds=estimates.first_pass(run.corpus, count),
        for_every_type=button.command is Command.CODE_NEW,
    )


def _documents(count: int) -> str:
    return f"{count:,} document{pluralize(count)}"
