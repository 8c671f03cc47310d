"""Telling apart concepts that have one name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pipeline.text.wording import wording
from pipeline.vocabulary import Concept

_LONGEST = 90


def distinctions(concepts: Iterable[Concept], names: Mapping[str, str]) -> dict[str, str]:
    """By code, for each concept whose name another one here has: a few words that tell them apart.

    `names` has the names of their parents, by code.
    """
    by_name: dict[str, list[Concept]] = defaultdict(list)
    for concept in concepts:
        by_name[wording(concept.name)].append(concept)
    found: dict[str, str] = {}
    for group in by_name.values():
        if len(group) > 1:
            options = zip(*(_descriptions(concept, names) for concept in group), strict=True)
            most_telling = max(options, key=lambda each: len(set(each)))
            found |= {each.code: words for each, words in zip(group, most_telling, strict=True) if words}
    return found


def _descriptions(concept: Concept, names: Mapping[str, str]) -> tuple[str, ...]:
    parents = ", ".join(names[code] for code in concept.parents if code in names)
    options = (concept.definition, parents and f"Under {parents}", ", ".join(concept.synonyms))
    return tuple(each if len(each) <= _LONGEST else f"{each[: _LONGEST - 1]}…" for each in options)
