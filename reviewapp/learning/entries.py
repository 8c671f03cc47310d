"""Decisions and rulings as the memory's entries under one release, for runs and for pages alike."""

from collections.abc import Iterable
from dataclasses import replace

from pipeline.learning.memory import Codes, Entry, Saying, remember, ruled
from reviewapp.learning.models import Ruling
from reviewapp.vocabularies.succession import Replacements, followed


def codes_of(said: Iterable[Saying], rulings: Iterable[Ruling]) -> set[str]:
    answers = {each.codes for each in said} | {each.codes for each in rulings}
    return {code for codes in answers for code in codes or ()}


def of_decisions(said: Iterable[Saying], replaced: Replacements) -> dict[str, Entry]:
    if replaced:
        said = (replace(each, codes=_current(each.codes, replaced)) for each in said)
    return {key: _doubted_if_unusable(entry, replaced) for key, entry in remember(said).items()}


def of_rulings(rulings: Iterable[Ruling], replaced: Replacements) -> dict[str, Entry]:
    return {
        each.wording: _doubted_if_unusable(ruled(each.words, _current(each.codes, replaced)), replaced)
        for each in rulings
    }


def _current(codes: Codes | None, replaced: Replacements) -> Codes | None:
    return codes and followed(codes, replaced)


def _doubted_if_unusable(entry: Entry, replaced: Replacements) -> Entry:
    """Words whose concept is retired, lost or outside the branches are still found, but are asked again."""
    unusable = any(code in replaced for codes in entry.answers for code in codes)
    return replace(entry, conflicting=True) if unusable else entry
