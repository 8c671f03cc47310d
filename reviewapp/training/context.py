"""What training and trust fitting need from a project: its current settings, vocabulary and encoder."""

from collections.abc import Callable

from django.conf import settings

from pipeline.config import Config
from pipeline.learning.training_context import TrainingContext
from reviewapp.coding.freezing import local_synonyms
from reviewapp.errors import UserError
from reviewapp.jobs.models import Job
from reviewapp.jobs.worker import Postponed
from reviewapp.projects.models import Project
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.branches import require_branches
from reviewapp.vocabularies.models import VectorSet, Vocabulary

_STEPS = 100


def current_vectors(project: Project) -> VectorSet:
    release = Vocabulary.current_in(project)
    if release is None or (vectors := release.vectors) is None:
        raise UserError("The project has no vocabulary yet. Upload one first.")
    if vectors.state == Job.State.FAILED:
        raise UserError(f"{release} could not be embedded. {vectors.error}")
    if not vectors.ready:
        raise Postponed("The vocabulary is still being embedded.")
    return vectors


def training_context_of(project: Project, vectors: VectorSet) -> TrainingContext:
    release = vectors.vocabulary
    require_branches(release, project.branches)
    config = Config(
        project.entity,
        branches=tuple(project.branches),
        synonyms=local_synonyms(project),
        language=project.language,
        attributes=project.attributes,
        cues=project.cues,
        whole_text=project.whole_text,
        lexicon=not project.whole_text,
        similar_phrases=not project.whole_text,
        built_in_evidence=True,
    )
    encode = loading.encoder_of(vectors).encode
    vocabulary = loading.vocabulary(release, config.branches, config.synonyms, config.language)
    index = loading.index(vectors, config.branches)
    base_model = settings.TAGGER_MODEL or vectors.encoder
    return TrainingContext(config, vocabulary, index, encode, base_model, settings.DEVICE)


def progress_of(job: Job, up_to: float) -> Callable[[float], None]:
    """A callback for the share of a step that is done. The whole step fills `up_to` of the progress bar."""
    job.progress, job.total = 0, _STEPS

    def report(share: float) -> None:
        job.progress = int(share * up_to * _STEPS)

    return report
