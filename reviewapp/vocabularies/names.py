"""The preferred names of codes, for showing them."""

from collections.abc import Iterable

from django.db.models import QuerySet

from reviewapp.conditions import among
from reviewapp.prepared import prepared
from reviewapp.vocabularies.models import Concept, Vocabulary


def names_of(vocabulary: Vocabulary | None, codes: Iterable[str]) -> dict[str, str]:
    return dict(_names(vocabulary=vocabulary.pk, codes=list(set(codes)))) if vocabulary else {}


@prepared
def _names(*, vocabulary: int, codes: list[str]) -> QuerySet[Concept, tuple[str, str]]:
    return Concept.objects.filter(among("code", codes), vocabulary=vocabulary).values_list("code", "name")
