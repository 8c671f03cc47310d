"""What tells apart the concepts of a list that have one name, without loading the vocabulary."""

from collections import Counter
from collections.abc import Mapping

from django.db.models import Func, TextField

from pipeline import homonyms
from pipeline.text.wording import wording
from reviewapp.vocabularies.models import Concept


def sharing_a_name(names: Mapping[str, str]) -> frozenset[str]:
    """The codes whose name another one has too. `names` is by code."""
    keys = {code: wording(name) for code, name in names.items()}
    counts = Counter(keys.values())
    return frozenset(code for code, key in keys.items() if counts[key] > 1)


def distinctions(vocabulary_id: int, codes: frozenset[str]) -> dict[str, str]:
    """By code, for those that `sharing_a_name` gave. It takes one query, or none for no codes."""
    if not codes:
        return {}
    concepts = Concept.objects.filter(vocabulary=vocabulary_id)
    family = Func(
        "parents", "code", template="unnest(array_append(%(expressions)s))", output_field=TextField()
    )
    with_parents = concepts.filter(code__in=codes).annotate(relative=family).values("relative")
    found = [row.as_value() for row in concepts.filter(code__in=with_parents)]
    names = {each.code: each.name for each in found}
    return homonyms.distinctions((each for each in found if each.code in codes), names)
