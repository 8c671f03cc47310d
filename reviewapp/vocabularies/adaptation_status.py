"""Where the adaptation of a release's encoder stands, for its page, the API and the commands."""

from dataclasses import dataclass
from enum import StrEnum

from pipeline.embedding.adaptation import FEWEST_SYNONYMS, Trial
from reviewapp.jobs.models import Job
from reviewapp.vocabularies.models import Adaptation, Vocabulary


class Stage(StrEnum):
    OFF = "off"
    ADAPTING = "adapting"
    EMBEDDING = "embedding"
    FAILED = "failed"
    SKIPPED = "skipped"
    NO_BETTER = "no_better"
    IN_USE = "in_use"


_MEANINGS = {
    Stage.OFF: "The stock encoder is in use.",
    Stage.ADAPTING: "The encoder is being adapted to this vocabulary. The stock encoder serves meanwhile.",
    Stage.EMBEDDING: "The adapted encoder is embedding the names. The stock encoder serves meanwhile.",
    Stage.FAILED: "The encoder could not be adapted, so the stock encoder is in use.",
    Stage.SKIPPED: (
        "The stock encoder is in use, since this vocabulary has too little to learn from. "
        f"Adapting needs {FEWEST_SYNONYMS} synonyms to train on, spread over many concepts."
    ),
    Stage.NO_BETTER: "The adapted encoder was not clearly better, so the stock encoder is in use.",
    Stage.IN_USE: "The encoder is adapted to this vocabulary.",
}


@dataclass(frozen=True, slots=True)
class Status:
    stage: Stage
    trial: Trial | None = None
    job: Job | None = None
    """The step that is under way, or has failed."""

    @property
    def meaning(self) -> str:
        if self.stage is Stage.ADAPTING and self.job and self.job.state == Job.State.QUEUED:
            return "Adapting the encoder waits for its turn. The stock encoder serves meanwhile."
        return _MEANINGS[self.stage]

    @property
    def under_way(self) -> bool:
        return self.stage in (Stage.ADAPTING, Stage.EMBEDDING)


def status_of(vocabulary: Vocabulary) -> Status:
    sets = vocabulary.vector_sets.filter(encoder=vocabulary.encoder)
    adaptation = Adaptation.objects.filter(stock__in=sets).first()
    trial = Trial(**adaptation.trial) if adaptation and adaptation.trial else None
    if adaptation is None or not vocabulary.adapts:
        return Status(Stage.OFF, trial)
    vectors = sets.exclude(weights="").first()
    job = vectors or adaptation
    if job.state == Job.State.FAILED:
        return Status(Stage.FAILED, trial, job)
    if not job.ended:
        return Status(Stage.EMBEDDING if vectors else Stage.ADAPTING, trial, job)
    if vectors:
        return Status(Stage.IN_USE, trial)
    return Status(Stage.NO_BETTER if trial else Stage.SKIPPED, trial)
