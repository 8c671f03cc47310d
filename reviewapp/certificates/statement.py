"""What a certificate says of the records that are left of it."""

import math
from dataclasses import dataclass
from typing import Any

from django.template.defaultfilters import pluralize

from pipeline.layers.refusal import Condition
from pipeline.measure.certificate import ROUNDING
from reviewapp.certificates.models import Audit
from reviewapp.runs.models import Record, Run
from reviewapp.tallies import total


@dataclass(frozen=True, slots=True)
class Statement:
    """For a part of the certified records. The count of wrong ones holds for any part; the share falls."""

    audit: Audit
    records: int

    @property
    def precision(self) -> float:
        """Rounded down."""
        certificate = self.audit.certificate
        assert certificate
        return math.floor(certificate.precision_of(self.records) * 1000 + ROUNDING) / 1000

    @property
    def meets_target(self) -> bool:
        return self.precision >= self.audit.plan.precision - ROUNDING

    def __str__(self) -> str:
        audit = self.audit
        promise = f"With {audit.confidence * 100:g}% confidence, at least {self.precision * 100:g}% of"
        if self.records == audit.certified:
            return (
                f"{promise} the {self.records:,} unread record{pluralize(self.records)} that audit "
                f"{audit.number} certified in {audit.corpus} are right: at most {audit.most_wrong:,} wrong."
            )
        whole = (
            f"Audit {audit.number} certified {audit.certified:,} unread records in {audit.corpus}, "
            f"with at most {audit.most_wrong:,} wrong."
        )
        if not self.precision:
            return f"{whole} With only {self.records:,} of them here, it promises no precision."
        return f"{whole} {promise} the {self.records:,} of them that are here are right."

    def as_json(self) -> dict[str, Any]:
        audit, plan = self.audit, self.audit.plan
        return {
            "audit": audit.number,
            "corpus": audit.corpus.name,
            "run": audit.run.number,
            "closed_at": audit.closed_at and audit.closed_at.isoformat(),
            "confidence": audit.confidence,
            "target_precision": plan.precision,
            "records": self.records,
            "precision_at_least": self.precision,
            "certified": audit.certified,
            "most_wrong": audit.most_wrong,
            "threshold": audit.threshold,
            "attempt": audit.attempt,
            "risk": plan.risk,
            "candidates": plan.candidates,
            "sample": plan.audits,
            "wrong_in_sample": audit.draws.exclude(right=True).count(),
            "ceilings": [each._asdict() for each in plan.ceilings],
        }


def in_force(run: Run) -> Audit | None:
    """The corpus's newest certificate, unless that is about another release of the vocabulary."""
    certified = Audit.objects.filter(corpus=run.corpus_id, state=Audit.State.CERTIFIED)
    audit = certified.select_related("run", "corpus").order_by("number").last()
    return audit if audit and audit.run.vocabulary_id == run.vocabulary_id else None


def statement_of(run: Run) -> Statement | None:
    """For the run's certified records that nobody has read, and that no re-read has changed."""
    if (audit := in_force(run)) is None:
        return None
    left = run.record_tallies.filter(
        standing=Record.Standing.OPEN, conditions__contains=[Condition.CERTIFIED]
    )
    return Statement(audit, total(left))
