"""The branches that fit a project's description, each with the matches that allowing it would leave out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from django.db.models.functions import Left

from pipeline.text.wording import wording
from pipeline.text.words import words
from reviewapp.projects.models import Document, Project
from reviewapp.runs.models import Record
from reviewapp.vocabularies import browsing, search
from reviewapp.vocabularies.encoder_client import EncoderUnavailable
from reviewapp.vocabularies.models import Concept, Vocabulary
from reviewapp.vocabularies.relevance import fitting_branches

_SHOWN_WORDS = 6
# Few enough for a request.
_RECORDS = 20_000
_DOCUMENTS, _CHARACTERS, _WORDS_IN_A_NAME = 20, 1500, 4


@dataclass(frozen=True, slots=True)
class BranchSuggestion:
    concept: Concept
    dropped: int
    commonest: list[tuple[str, int]]
    """The wordings of the dropped matches, each with its count."""


@dataclass(frozen=True, slots=True)
class BranchSuggestions:
    branches: list[BranchSuggestion]
    matches: int
    from_runs: bool
    """Whether the matches are records. Otherwise they are names in the first documents."""


@dataclass(frozen=True, slots=True)
class _Matches:
    total: int
    outside: Callable[[Sequence[str]], Counter[str]]
    """Counts, by wording, the matches that lie in none of some branches."""


def suggest_branches(project: Project, vocabulary: Vocabulary) -> BranchSuggestions | None:
    """None if there is nothing to suggest, or search by meaning is not to be had."""
    try:
        fitting = list(fitting_branches(vocabulary, project.entity))
    except EncoderUnavailable:
        return None
    # Once the best is allowed, a further one would only let more in.
    if not fitting or fitting[0] in project.branches:
        return None
    codes = [code for code in fitting if code not in project.branches]
    records = _records(project, vocabulary)
    matches = records if records.total else _names_in_documents(project, vocabulary)
    suggestions = []
    for concept in filter(None, browsing.by_code(vocabulary, codes).values()):
        dropped = matches.outside([*project.branches, concept.code])
        suggestions.append(BranchSuggestion(concept, dropped.total(), dropped.most_common(_SHOWN_WORDS)))
    return BranchSuggestions(suggestions, matches.total, from_runs=bool(records.total))


def _records(project: Project, vocabulary: Vocabulary) -> _Matches:
    coded = Record.objects.filter(run__project=project, run__active=True).exclude(code="")
    found = list(coded.order_by("pk").values_list("code", "wording")[:_RECORDS])

    def outside(branches: Sequence[str]) -> Counter[str]:
        inside = search.usable(vocabulary, {code for code, _ in found}, branches)
        return Counter(key for code, key in found if code not in inside)

    return _Matches(len(found), outside)


def _names_in_documents(project: Project, vocabulary: Vocabulary) -> _Matches:
    documents = Document.objects.filter(corpus__project=project.home_id).order_by("pk")
    texts = [
        list(_phrases(text))
        for text in documents.values_list(Left("text", _CHARACTERS), flat=True)[:_DOCUMENTS]
    ]
    names = search.names_among(vocabulary, {key for phrases in texts for _, _, key in phrases})
    found = [key for phrases in texts for key in _longest(phrases, names)]

    def outside(branches: Sequence[str]) -> Counter[str]:
        inside = search.names_among(vocabulary, set(found), branches)
        return Counter(key for key in found if key not in inside)

    return _Matches(len(found), outside)


def _phrases(text: str) -> Iterator[tuple[int, int, str]]:
    """Start, end and wording, in the order of the text. At each place the longest comes first."""
    tokens = words(text)
    for n, first in enumerate(tokens):
        for last in reversed(tokens[n : n + _WORDS_IN_A_NAME]):
            yield first.start, last.end, wording(text[first.start : last.end])


def _longest(phrases: Sequence[tuple[int, int, str]], names: set[str]) -> Iterator[str]:
    reached = 0
    for start, end, key in phrases:
        if start >= reached and key in names:
            reached = end
            yield key
