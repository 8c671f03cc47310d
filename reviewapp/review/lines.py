"""The lines that a person chooses from, each with what the models said of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipeline.judges.registry import is_built_in
from pipeline.records import Record
from pipeline.text.wording import wording
from pipeline.verdicts import JudgeOutcome, VoteKind
from reviewapp.runs import models
from reviewapp.vocabularies.homonyms import distinctions, sharing_a_name
from reviewapp.vocabularies.search import Hit, MatchKind

NUMBERED = 9
FIRST_PASS = "first_pass"
"""In `Decision.shown`: the record had only its first pass's evidence."""


@dataclass(frozen=True, slots=True)
class ChoiceLine:
    number: int
    code: str
    name: str
    matched: str = ""
    """The synonym or code that brought the concept here."""
    exact: bool = False
    pick: bool = False
    votes: tuple[bool, ...] = ()
    """For each vote, whether it went to this line; empty if none did."""
    judges: tuple[str, ...] = ()
    """A short name for each judge that is for this line."""
    decided: bool = False
    distinction: str = ""
    """What tells it from another line with the same name."""

    @property
    def flagged(self) -> bool:
        return bool(self.pick or self.votes or self.judges or self.decided)

    @property
    def folded(self) -> bool:
        """Behind "more": neither a key nor any evidence points at it."""
        return self.number > NUMBERED and not self.flagged

    @property
    def vote_count(self) -> int:
        return sum(self.votes)


def of_hits(
    hits: Sequence[Hit], decided: Sequence[str] = (), names: Mapping[str, str] | None = None
) -> list[ChoiceLine]:
    listed = {hit.code: hit for hit in hits}
    for code in decided:
        listed.setdefault(code, Hit(code, (names or {}).get(code, code), "", MatchKind.MEANING))
    return [
        ChoiceLine(
            n,
            code,
            hit.name,
            _other(hit.matched, hit.name),
            hit.match is MatchKind.EXACT,
            decided=code in decided,
        )
        for n, (code, hit) in enumerate(listed.items(), 1)
    ]


def of_record(
    record: Record, decided: Sequence[str], names: Mapping[str, str], unusable: Collection[str] = ()
) -> list[ChoiceLine]:
    """The menu as the models saw it, then whatever was answered, voted or decided off it."""
    listed = {line.code: (line.name, _other(line.matched, line.name)) for line in record.menu}
    for code in (*(code for code in codes_in(record) if code not in unusable), *decided):
        listed.setdefault(code, (names.get(code, code), ""))
    cast = [vote for vote in record.votes if vote.kind is not VoteKind.ABSTAINED]
    verdicts = {"built-in" if is_built_in(each) else "model": each for each in record.judgements}
    lines = []
    for n, (code, (name, matched)) in enumerate(listed.items(), 1):
        pick = code in record.answer.codes
        votes = tuple(vote.code == code for vote in cast)
        judges = tuple(
            f"{kind} judge" if len(verdicts) > 1 else "judge"
            for kind, verdict in verdicts.items()
            if (pick if verdict.outcome is JudgeOutcome.RIGHT else n == verdict.line)
        )
        lines.append(
            ChoiceLine(
                n, code, name, matched, False, pick, votes if any(votes) else (), judges, code in decided
            )
        )
    return lines


def told_apart(lines: Sequence[ChoiceLine], vocabulary_id: int) -> list[ChoiceLine]:
    found = distinctions(vocabulary_id, sharing_a_name({line.code: line.name for line in lines}))
    return [replace(line, distinction=found[line.code]) if line.code in found else line for line in lines]


def codes_in(record: Record) -> list[str]:
    return [code for code in (*record.answer.codes, *(vote.code for vote in record.votes)) if code]


def shown(lines: Sequence[ChoiceLine], record: Record | None = None) -> dict[str, Any]:
    """What goes into `Decision.shown`."""
    menu = {"menu": [[line.code, line.name] for line in lines]}
    if record is None:
        return menu
    built_in = {
        "built_in_votes": [vote.code or vote.kind for vote in record.built_in_voting.votes],
        "built_in_judge": record.built_in_judgement.outcome,
    }
    return (
        menu
        | (built_in if record.built_in_voting.votes else {})
        | {
            "answer": record.answer.kind,
            "code": record.answer.code,
            "votes": [vote.code or vote.kind for vote in record.voting.votes],
            "judge": record.judgement.outcome,
            "judge_line": record.judgement.line,
        }
    )


def pass_of(row: models.Record | None) -> dict[str, Any]:
    """Also for `Decision.shown`, so that evidence which comes later is not taken for what was on screen."""
    return {FIRST_PASS: True} if row and row.provisional else {}


def label(codes: Sequence[str] | None, names: Mapping[str, str]) -> str:
    if codes is None:
        return "Not a mention"
    return " + ".join(names.get(code, code) for code in codes) or "No concept"


def _other(matched: str, name: str) -> str:
    return "" if wording(matched) == wording(name) else matched
