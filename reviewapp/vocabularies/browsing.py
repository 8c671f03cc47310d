"""Walking a release's hierarchy."""

from django.db.models import QuerySet

from reviewapp.vocabularies import search
from reviewapp.vocabularies.models import Concept, Vocabulary

_OFFERED = 12


def top_level(vocabulary: Vocabulary) -> QuerySet[Concept]:
    """The concepts with no parent; all of them, in an extract whose roots were left out."""
    roots = _current(vocabulary).filter(parents=[])
    return roots if roots.exists() else _current(vocabulary)


def children(concept: Concept) -> QuerySet[Concept]:
    return _current(concept.vocabulary).filter(parents__contains=[concept.code])


def broadest(vocabulary: Vocabulary) -> list[Concept]:
    """Likely branches. A single root stands for the whole vocabulary, so its children are given."""
    roots = list(top_level(vocabulary)[:_OFFERED])
    return list(children(roots[0])[:_OFFERED]) if len(roots) == 1 else roots


def matching(vocabulary: Vocabulary, query: str) -> list[Concept]:
    codes = [hit.code for hit in search.search(vocabulary, query).hits]
    return [concept for concept in by_code(vocabulary, codes).values() if concept]


def by_code(vocabulary: Vocabulary, codes: list[str]) -> dict[str, Concept | None]:
    found = {concept.code: concept for concept in vocabulary.concepts.filter(code__in=codes)}
    return {code: found.get(code) for code in codes}


def _current(vocabulary: Vocabulary) -> QuerySet[Concept]:
    return vocabulary.concepts.filter(active=True).order_by("name", "code")
