"""What an auditor sees of a record: its words in their text, and a menu that gives nothing away."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence

from django.utils.text import Truncator

from pipeline.documents import Annotation
from pipeline.text.spans import Segments, extent, length, overlap, quote_of
from reviewapp.certificates.models import Draw
from reviewapp.errors import UserError
from reviewapp.review import lines, passages
from reviewapp.review.sent_mentions import LONGEST_MENTION
from reviewapp.vocabularies.models import Concept, Vocabulary
from reviewapp.vocabularies.search import Hit, MatchKind

_GAP = re.compile(r"…|\.\.\.")


def pieces(text: str, segments: Segments) -> Iterator[tuple[str, bool]]:
    """The text around a mention, each piece with whether it is marked."""
    at, stop = passages.around(text, segments, len(passages.CONTEXTS) - 1)
    for start, end in segments:
        yield from ((text[at:start], False), (text[start:end], True))
        at = end
    yield text[at:stop], False


def menu(draw: Draw, vocabulary: Vocabulary | None, own: Sequence[str] = ()) -> list[lines.ChoiceLine]:
    """`own` is the auditor's earlier answer. The run's own synonyms would give its memory away."""
    codes, quote = [*draw.menu, *own], quote_of(draw.document.text, draw.claim.segments).casefold()
    # A code that the current release has lost is still the run's answer, so the run's release names it.
    rows = Concept.objects.filter(vocabulary__in=[vocabulary, draw.audit.run.vocabulary_id], code__in=codes)
    concepts = {each.code: each for each in rows.order_by("vocabulary__current")}

    def hit(concept: Concept) -> Hit:
        names = {name.casefold(): name for name in (*concept.synonyms, concept.name)}
        nearest = difflib.get_close_matches(quote, names, 1)
        return Hit(
            concept.code, concept.name, names[nearest[0]] if nearest else concept.name, MatchKind.MEANING
        )

    listed = lines.of_hits([hit(concepts[code]) for code in codes if code in concepts], own)
    return lines.told_apart(listed, vocabulary.pk if vocabulary else draw.audit.run.vocabulary_id)


def written(text: str, segments: Segments) -> str:
    return " … ".join(" ".join(text[start:end].split()) for start, end in segments)


def described(text: str, mention: Annotation | None, names: Mapping[str, str]) -> str:
    if mention is None:
        return lines.label(None, names)
    said = [
        lines.label(mention.codes, names),
        *["denied"] * mention.denied,
        *map(" ".join, mention.attributes),
    ]
    return f"“{Truncator(written(text, mention.segments)).chars(200)}”: {', '.join(said)}"


def located(text: str, marked: Segments, words: str) -> Segments:
    """The place of the words that an auditor typed, as `written` gives them, on or around the marked ones."""
    if " ".join(words.split()) == written(text, marked):
        return marked
    parts = [part.split() for part in _GAP.split(words) if part.strip()]
    patterns = [re.compile(r"\s+".join(map(re.escape, part)), re.IGNORECASE) for part in parts]
    start, end = extent(marked)
    found = _places(text, patterns, max(0, start - LONGEST_MENTION), end + LONGEST_MENTION) if parts else ()
    if touching := [each for each in found if overlap(each, marked)]:
        return max(touching, key=lambda each: (overlap(each, marked), -length((extent(each),))))
    raise UserError(f"“{words}” is not in the text at the marked place. Type the words as they stand there.")


def _places(text: str, patterns: list[re.Pattern[str]], start: int, end: int) -> Iterator[Segments]:
    for first in patterns[0].finditer(text, start, end):
        spans = [first.span()]
        for pattern in patterns[1:]:
            if (following := pattern.search(text, spans[-1][1], end)) is None:
                return
            spans.append(following.span())
        yield tuple(spans)
