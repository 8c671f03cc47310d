"""Finding documents by a value in one of their file's other columns, written `site=north`."""

from collections.abc import Iterable, Mapping

from django import forms
from django.db.models import F, Func, Q, QuerySet, TextField, Value

from reviewapp.conditions import Where
from reviewapp.projects.models import Corpus, Document, MetadataTally, Project
from reviewapp.tallies import counted

_HAS = (
    "EXISTS (SELECT FROM jsonb_each_text({0}) pair WHERE pair.value = {2} AND lower(pair.key) = lower({1}))"
)


def wanted(text: str) -> dict[str, str]:
    """What a document's metadata must contain. Empty unless the text is `name=value`."""
    name, _, value = (part.strip() for part in text.partition("="))
    return {name: value} if name and value else {}


def has(pairs: Mapping[str, str], column: str = "metadata") -> Q:
    return Q(*(Where(_HAS, column, Value(name), Value(value)) for name, value in pairs.items()))


def names(corpora: Iterable[Corpus]) -> list[str]:
    lists = MetadataTally.objects.filter(corpus__in=corpora).values("names").annotate(documents=counted())
    return sorted({name for each in lists.filter(documents__gt=0) for name in each["names"]})


def names_in(documents: QuerySet[Document]) -> list[str]:
    """It reads every one of them, so use `names` for whole corpora."""
    name = Func(F("metadata"), function="jsonb_object_keys", output_field=TextField())
    return sorted(documents.order_by().values_list(name, flat=True).distinct())


class Spellings:
    """Keeps `Site` and `SITE` of two files one column, spelt as the project first had it."""

    def __init__(self, project: Project) -> None:
        self._first = {name.lower(): name for name in names(project.corpora.all())}

    def of(self, pairs: Mapping[str, str]) -> Mapping[str, str]:
        respelt = {self._first.setdefault(name.lower(), name): value for name, value in pairs.items()}
        # One file may have both, as two columns.
        return respelt if len(respelt) == len(pairs) else pairs


def field() -> forms.CharField:
    widget = forms.TextInput({"placeholder": "name=value"})
    return forms.CharField(
        label="Metadata", max_length=500, required=False, validators=[_check], widget=widget
    )


def _check(text: str) -> None:
    if not wanted(text):
        raise forms.ValidationError("Write a column's name, = and its value, such as site=north.")


def shown(project: Project, document: Document) -> list[tuple[str, str]]:
    """The columns that the lead has reviewers see beside the text."""
    return [(name, document.metadata[name]) for name in project.shown_columns if name in document.metadata]
