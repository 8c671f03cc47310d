"""Refusal: a shipping rule reads a record's verdicts and ships it or holds it. It calls no model."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from pipeline.readers.registry import needs_another_reader, readers_of
from pipeline.records import AnswerKind, Record
from pipeline.verdicts import CheckOutcome, JudgeOutcome, VotingOutcome


class Condition(StrEnum):
    EVERYTHING = "everything"
    CORROBORATED = "corroborated"
    ACCEPT_STRICT = "accept_strict"
    ACCEPT_LENIENT = "accept_lenient"
    MAJORITY = "majority"
    UNANIMOUS = "unanimous"
    JUDGE = "judge"
    CERTIFIED = "certified"
    """Above a trust threshold that an audit has certified. No verdict says so: the audit adds it."""


@dataclass(frozen=True, slots=True)
class Rule:
    """Ships a record that meets all of its conditions. Written as `majority+judge`."""

    conditions: frozenset[Condition]

    @classmethod
    def of(cls, names: Iterable[str]) -> "Rule":
        conditions = frozenset(map(Condition, names))
        return cls(conditions - {Condition.EVERYTHING} or frozenset({Condition.EVERYTHING}))

    @classmethod
    def parse(cls, written: str) -> "Rule":
        return cls.of(written.split("+"))

    def __str__(self) -> str:
        return "+".join(condition for condition in Condition if condition in self.conditions)

    @property
    def needs_votes(self) -> bool:
        return not self.conditions.isdisjoint({Condition.MAJORITY, Condition.UNANIMOUS})

    @property
    def needs_judge(self) -> bool:
        return Condition.JUDGE in self.conditions

    def ships(self, record: Record) -> bool:
        return self.conditions <= conditions_met(record)


DEFAULT_RULE = Rule.parse(Condition.CORROBORATED)
CERTIFIED_RULE = Rule.parse(Condition.CERTIFIED)


def conditions_met(record: Record) -> frozenset[Condition]:
    if not _shippable(record):
        return frozenset()
    check, votes = record.check, record.voting.outcome
    independent = any(reader.corroborates for reader in readers_of(record.mention))
    named = check.settled or (check.unique and independent and not check.contested)
    met = {
        Condition.EVERYTHING: True,
        Condition.CORROBORATED: named and not record.mention.denial_disputed,
        Condition.ACCEPT_STRICT: check.outcome is CheckOutcome.ACCEPT,
        Condition.ACCEPT_LENIENT: check.lenient,
        Condition.MAJORITY: votes in (VotingOutcome.MAJORITY, VotingOutcome.UNANIMOUS),
        Condition.UNANIMOUS: votes is VotingOutcome.UNANIMOUS,
        Condition.JUDGE: record.judgement.outcome is JudgeOutcome.RIGHT,
    }
    return frozenset(condition for condition, holds in met.items() if holds)


def _shippable(record: Record) -> bool:
    """No rule ships what has no answer, what is provably wrong, or what needs another reader."""
    return (
        record.answer.kind in (AnswerKind.CONCEPT, AnswerKind.NO_CONCEPT)
        and record.check.outcome in (CheckOutcome.ACCEPT, CheckOutcome.BAND)
        and not needs_another_reader(record.mention)
    )
