"""Decisions and rulings as the memory's entries under one release, for runs and for pages alike."""

from collections.abc import Iterable
from dataclasses import replace

from pipeline.memory import Codes, MemoryEntry, Observation, remember, ruled
from reviewapp.learning.models import Ruling
from reviewapp.vocabularies.succession import Replacements, followed


def codes_of(said: Iterable[Observation], rulings: Iterable[Ruling]) -> set[str]:
    answers = {each.codes for each in said} | {each.codes for each in rulings}
    return {code for codes in answers for code in codes or ()}


def of_decisions(said: Iterable[Observation], replaced: Replacements) -> dict[str, MemoryEntry]:
    if replaced:
        said = (replace(each, codes=_current(each.codes, replaced)) for each in said)
    return {key: _doubted_if_unusable(entry, replaced) for key, entry in remember(said).items()}


def of_rulings(rulings: Iterable[Ruling], replaced: Replacements) -> dict[str, MemoryEntry]:
    return {
        each.wording: _doubted_if_unusable(ruled(each.words, _current(each.codes, replaced)), replaced)
        for each in rulings
    }


def _current(codes: Codes | None, replaced: Replacements) -> Codes | None:
    return codes and followed(codes, replaced)


def _doubted_if_unusable(entry: MemoryEntry, replaced: Replacements) -> MemoryEntry:
    """Words whose concept is retired, lost or outside the branches are still found, but are asked again."""
    unusable = any(code in replaced for codes in entry.answers for code in codes)
    return replace(entry, conflicting=True) if unusable else entry
