"""The lines that a person chooses from, each with what the models said of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipeline.records import Record
from pipeline.text.wording import wording
from pipeline.verdicts import JudgeOutcome
from reviewapp.vocabularies.homonyms import distinctions, sharing_a_name
from reviewapp.vocabularies.search import Hit, MatchKind

NUMBERED = 9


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
    judge: bool = False
    decided: bool = False
    distinction: str = ""
    """What tells it from another line with the same name."""

    @property
    def flagged(self) -> bool:
        return bool(self.pick or self.votes or self.judge or self.decided)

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
    verdict = record.judgement
    lines = []
    for n, (code, (name, matched)) in enumerate(listed.items(), 1):
        pick = code == record.answer.code
        votes = tuple(vote.code == code for vote in record.voting.votes)
        judge = pick if verdict.outcome is JudgeOutcome.RIGHT else n == verdict.line
        lines.append(
            ChoiceLine(
                n, code, name, matched, False, pick, votes if any(votes) else (), judge, code in decided
            )
        )
    return lines


def told_apart(lines: Sequence[ChoiceLine], vocabulary_id: int) -> list[ChoiceLine]:
    found = distinctions(vocabulary_id, sharing_a_name({line.code: line.name for line in lines}))
    return [replace(line, distinction=found[line.code]) if line.code in found else line for line in lines]


def codes_in(record: Record) -> list[str]:
    return [code for code in (record.answer.code, *(vote.code for vote in record.voting.votes)) if code]


def shown(lines: Sequence[ChoiceLine], record: Record | None = None) -> dict[str, Any]:
    """What goes into `Decision.shown`."""
    menu = {"menu": [[line.code, line.name] for line in lines]}
    if record is None:
        return menu
    return menu | {
        "answer": record.answer.kind,
        "code": record.answer.code,
        "votes": [vote.code or vote.kind for vote in record.voting.votes],
        "judge": record.judgement.outcome,
        "judge_line": record.judgement.line,
    }


def label(codes: Sequence[str] | None, names: Mapping[str, str]) -> str:
    if codes is None:
        return "Not a mention"
    return " + ".join(names.get(code, code) for code in codes) or "No concept"


def _other(matched: str, name: str) -> str:
    return "" if wording(matched) == wording(name) else matched
