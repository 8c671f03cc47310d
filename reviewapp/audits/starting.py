"""Planning an audit, and drawing its sample."""

from dataclasses import asdict, dataclass

import numpy as np
from django.db import connection, transaction
from numpy.typing import NDArray

from pipeline.layers.refusal import Condition
from pipeline.measure.audit_plan import Forecast, plan_audit
from pipeline.measure.certificate import AuditPlan, draw
from reviewapp.accounts.models import User
from reviewapp.certificates.batches import batch_to_audit
from reviewapp.certificates.budget import Budget, budget_of
from reviewapp.certificates.models import PLAN, Attempt, Audit, Batch, Draw
from reviewapp.errors import UserError
from reviewapp.projects.access import Can, lock_project, log, require
from reviewapp.projects.numbering import next_number
from reviewapp.runs import record_storage, scheduling
from reviewapp.runs.models import Record, Run
from reviewapp.vocabularies.revisions import withdrawn_since

LOWEST, HIGHEST = 0.7, 0.999
"""Of a precision, and of a confidence."""
MOST_AUDITS = 1000

# As two strings of bytes: a million rows would take a second to become Python's objects.
# With no withdrawn code, the last condition falls away in planning, and the index alone answers.
_UNREAD = """
    SELECT string_agg(int8send(id), ''), string_agg(float8send(trust), '') FROM runs_record
    WHERE run_id = %s AND standing = %s AND conditions @> ARRAY[%s]::text[]
    AND document_id > %s AND document_id <= %s
    AND (%s::text[] = '{}' OR NOT (further_codes || code) && %s::text[])
"""
_FREEZE = """
    INSERT INTO certificates_candidate (
        audit_id, document_id, segments, code, further_codes, denied, attributes, trust
    )
    SELECT %s, document_id, segments, code, further_codes, denied, attributes - %s::text[], frozen.trust
    FROM unnest(%s::bigint[], %s::float8[]) frozen (id, trust) JOIN runs_record USING (id)
"""


@dataclass(frozen=True, slots=True)
class Terms:
    precision: float = 0.9
    confidence: float = 0.95
    most_audits: int = 250
    attributes: tuple[str, ...] = ()
    """The names of those that auditors check too. A record is then wrong if one of them is."""


@dataclass(frozen=True, slots=True)
class AuditProposal:
    plan: AuditPlan
    forecast: Forecast | None
    """None when the run's trust is uncalibrated."""
    batch: Batch
    budget: Budget
    ids: NDArray[np.int64]
    trust: NDArray[np.float64]
    """Of every unread record that a rule could ship, in the batch."""

    @property
    def attempt(self) -> int:
        return len(self.budget.earlier) + 1


def usual_confidence(batch: Batch) -> float:
    """The one that an earlier audit of these texts has fixed, if there was one."""
    return budget_of(batch).confidence or Terms().confidence


def propose(run: Run, terms: Terms, batch_number: int | None = None) -> AuditProposal:
    """What an audit on these terms would take and give. It reads no answer, so it spends no risk.

    With no `batch_number`, it is of the newest batch in which the run has coded a document.
    """
    _check(run, terms)
    batch = batch_to_audit(run, batch_number)
    budget = budget_of(batch)
    if budget.confidence not in (None, terms.confidence):
        raise UserError(
            f"{budget.earlier[0]} fixed the confidence for these documents at "
            f"{budget.earlier[0].confidence * 100:g}%. Every later attempt keeps it."
        )
    if not (risk := budget.risk(terms.confidence)):
        raise UserError(
            f"Audits {', '.join(str(each.number) for each in budget.earlier)} covered these texts, and have "
            "spent their whole error budget. No further certificate would be valid."
        )
    ids, trust = _unread(run, batch)
    planned = plan_audit(
        trust,
        precision=terms.precision,
        risk=risk,
        most_audits=terms.most_audits,
        calibrated=run.calibrated,
    )
    if planned is None:
        more = "allow more audits" if terms.most_audits < len(trust) // 3 else "review them all"
        if batch.number > 1 and not batch.is_fixed:
            more += ", or wait for more documents"
        raise UserError(
            f"With {len(trust):,} unreviewed records and at most {terms.most_audits:,} audits, "
            f"not even a sample without an error would certify that. Ask for a lower precision, or {more}."
        )
    plan, forecast = planned
    return AuditProposal(plan, forecast if run.calibrated else None, batch, budget, ids, trust)


@transaction.atomic
def start_audit(*, user: User, run: Run, terms: Terms, batch_number: int | None = None) -> Audit:
    """Fix the batch, freeze the candidates with their scores, draw the sample, and spend the risk."""
    project = run.project
    require(user, project, Can.MANAGE)
    lock_project(project.pk)
    scheduling.lock(run)
    run.refresh_from_db(fields=["active", "calibrated"])
    proposal = propose(run, terms, batch_number)
    batch, number = proposal.batch, next_number(project, project.audits)
    batch.stored_attempts.append(asdict(Attempt(number, terms.confidence, proposal.plan.risk)))
    batch.save()
    audit = project.audits.create(
        number=number,
        corpus=run.corpus,
        batch=batch,
        run=run,
        confidence=terms.confidence,
        attempt=proposal.attempt,
        planned=PLAN.dump_python(proposal.plan, mode="json"),
        attributes=list(terms.attributes),
        started_by=user,
    )
    _freeze(audit, dict(zip(proposal.ids.tolist(), proposal.trust.tolist(), strict=True)))
    log(user, project, f"started audit {audit.number} of run {run.number}")
    return audit


def _unread(run: Run, batch: Batch) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """No certificate covers a code that the lead has merged or retired since the run."""
    withdrawn = withdrawn_since(run.vocabulary)
    limits = batch.after_document, batch.last_document, withdrawn, withdrawn
    with connection.cursor() as cursor:
        cursor.execute(_UNREAD, [run.pk, Record.Standing.OPEN.value, Condition.EVERYTHING.value, *limits])
        ids, trust = (each or b"" for each in cursor.fetchone())
    return np.frombuffer(ids, ">i8").astype(np.int64), np.frombuffer(trust, ">f8").astype(np.float64)


def _check(run: Run, terms: Terms) -> None:
    if not (LOWEST <= terms.precision <= HIGHEST and LOWEST <= terms.confidence <= HIGHEST):
        raise UserError(f"The precision and the confidence must lie between {LOWEST:.0%} and {HIGHEST:.1%}.")
    if not 1 <= terms.most_audits <= MOST_AUDITS:
        raise UserError(f"An audit can have from 1 to {MOST_AUDITS:,} records.")
    if not run.active:
        raise UserError(f"{run} is not its corpus's active run, so nothing ships from it.")
    if run.state == Run.State.RUNNING:
        or_stopped = ", or its deep pass has been stopped" if run.config.has_deep_pass else ""
        raise UserError(f"{run} is still going. Its records can be audited once it has ended{or_stopped}.")
    if unknown := set(terms.attributes) - {each.name for each in run.config.attributes}:
        raise UserError(f"{run} gave its records no attribute “{min(unknown)}”, so it cannot be audited.")
    if other := run.project.audits.filter(corpus=run.corpus_id, state=Audit.State.OPEN).first():
        raise UserError(f"{other} of {run.corpus} is still open. Close it first.")


def _freeze(audit: Audit, trust: dict[int, float]) -> None:
    # Seeded by the system: a sample that anybody could foresee would not be random.
    random, ids = np.random.default_rng(), list(trust)
    drawn = [ids[at] for at in draw(audit.plan, list(trust.values()), random)]
    by_id = Record.objects.in_bulk(drawn)
    rows = [by_id[pk] for pk in drawn]
    draws = []
    for position, (row, record) in enumerate(zip(rows, record_storage.load(rows), strict=True), 1):
        menu = sorted({*row.codes, *(line.code for line in record.menu)})
        random.shuffle(menu)
        claim = {
            name: getattr(row, name)
            for name in ("document_id", "segments", "code", "further_codes", "denied")
        }
        claim["attributes"] = {name: row.attributes[name] for name in audit.attributes}
        draws.append(
            Draw(audit=audit, position=position, record=row, menu=menu, trust=trust[row.pk], **claim)
        )
    Draw.objects.bulk_create(draws)
    rest = {pk: each for pk, each in trust.items() if each >= audit.plan.lowest_trust and pk not in by_id}
    unchecked = [each.name for each in audit.run.config.attributes if each.name not in audit.attributes]
    with connection.cursor() as cursor:
        cursor.execute(_FREEZE, [audit.pk, unchecked, list(rest), list(rest.values())])
        # Closing the audit joins these to the records, which takes minutes if Postgres expects few of them.
        cursor.execute("ANALYZE (SKIP_LOCKED) certificates_candidate")
