"""The chance of a false certificate, which all attempts on the same documents share."""

from dataclasses import dataclass

from django.db.models.functions import MD5

from pipeline.measure.certificate import risk_of_attempt
from reviewapp.certificates.models import Audit
from reviewapp.projects.models import Corpus, Project

SHARED_TEXTS = 0.1
"""Two corpora are one population when this share of the smaller one's texts is in the other."""


@dataclass(frozen=True, slots=True)
class Budget:
    earlier: list[Audit]

    @property
    def confidence(self) -> float | None:
        """The first attempt fixes it. Lowering it after a failure would be a fresh budget."""
        return self.earlier[0].confidence if self.earlier else None

    def risk(self, confidence: float) -> float:
        return risk_of_attempt(confidence, sum(audit.plan.risk for audit in self.earlier))


def budget_of(project: Project, corpus: Corpus) -> Budget:
    """Another run, other scores or another upload of the same texts do not make a new population.

    Each entity type has a budget of its own, since its certificate is about other claims.
    """
    audited = project.corpora.filter(audits__project=project).distinct()
    same = [each for each in audited if each == corpus or _share_texts(each, corpus)]
    return Budget(list(project.audits.filter(corpus__in=same).order_by("number")))


def _share_texts(first: Corpus, second: Corpus) -> bool:
    ours, theirs = (each.documents.values_list(MD5("text")).distinct() for each in (first, second))
    shared = ours.intersection(theirs).count()
    return shared > 0 and shared >= SHARED_TEXTS * min(ours.count(), theirs.count())
