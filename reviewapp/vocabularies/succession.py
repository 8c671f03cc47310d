"""What a release has made of the codes that it no longer offers."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from reviewapp.projects.models import Project
from reviewapp.vocabularies.models import Concept, Vocabulary


@dataclass(frozen=True, slots=True)
class Fate:
    code: str
    name: str
    """From the newest of the project's releases in which the code was current, if there is one."""
    gone: bool
    """The release has no concept with this code, not even a retired one."""
    successors: tuple[Concept, ...]
    """The current concepts that replace it, or that have taken its code as an alt code."""


def unusable(vocabulary: Vocabulary, codes: Collection[str]) -> set[str]:
    current = vocabulary.concepts.filter(code__in=codes, active=True)
    return set(codes) - set(current.values_list("code", flat=True))


def fates(project: Project, codes: Sequence[str]) -> list[Fate]:
    """Under the project's current release, in the order given."""
    ever = Concept.objects.filter(vocabulary__project=project)
    concepts = ever.filter(vocabulary__current=True)
    names = dict(ever.filter(code__in=codes).order_by("active", "vocabulary").values_list("code", "name"))
    known: dict[str, Concept] = {}
    # A successor may have been retired in its turn.
    wanted = set(codes)
    while found := list(concepts.filter(code__in=wanted - known.keys())):
        known |= {concept.code: concept for concept in found}
        wanted = {code for concept in found if not concept.active for code in concept.successors}
    heirs: dict[str, list[Concept]] = {code: list(_current(code, known)) for code in codes}
    for concept in concepts.filter(active=True, alt_codes__overlap=list(codes)).order_by("code"):
        for code in heirs.keys() & concept.alt_codes:
            heirs[code].append(concept)
    return [
        Fate(code, names.get(code, ""), code not in known, tuple(dict.fromkeys(heirs[code])))
        for code in codes
    ]


def _current(code: str, known: dict[str, Concept]) -> Iterator[Concept]:
    line = [code]
    for each in line:
        if (concept := known.get(each)) and concept.active:
            yield concept
        elif concept:
            line += [successor for successor in concept.successors if successor not in line]
