"""The reader of similar phrases: a name in another order or form, or but for a slip."""

from collections.abc import Container, Sequence

from pipeline.context import Context
from pipeline.lexicon import lexicon_of, with_abbreviations
from pipeline.phrases.scoring import probabilities
from pipeline.readers import lexicon
from pipeline.readers.protocol import Merge, Reader, Reading
from pipeline.records import Mention
from pipeline.text import coordination
from pipeline.text.spans import Segments, Span, quote_of
from pipeline.variants import variants_of

_PROPOSE_ABOVE, _RIVAL_ABOVE = 0.3, 0.1


def read(context: Context, found: Sequence[Mention]) -> Reading:
    """A trained tagger does the same work better, and knows the project's boundaries."""
    if not context.config.similar_phrases or (context.learner and context.learner.decoding.proposes):
        return Reading()
    text, scores = context.text, probabilities(context)
    rivals, known = _best_apart(scores), {mention.segments for mention in found}
    spans = with_abbreviations(text, list(rivals), context.abbreviations, lexicon_of(context.vocabulary))
    # The lexicon's match may be longer than any phrase here: a short form with its ending, or a coordination.
    matches = (
        each.segments[0]
        for each in found
        if each.readers == {lexicon.READER.name} and len(each.segments) == 1
    )
    longer = {at: match for match in matches for at in range(*match)}
    new = [span for span in spans if (span,) not in known and not _lies_in(span, longer.get(span[0]), scores)]
    variants, lemmas = variants_of(context.vocabulary), context.vocabulary.normaliser.lemmas
    parts = coordination.conjuncts(
        text, spans, lambda words: bool(variants.names_like(lemmas(words))), context.vocabulary.language
    )
    places: dict[Segments, list[Segments]] = {(span,): rivals.get(span, []) for span in new}
    places |= {part: [] for part in parts if part not in known and part[0][0] not in longer}
    mentions = tuple(
        Mention(place, quote_of(text, place), frozenset({READER.name}), alternatives=tuple(places[place]))
        for place in sorted(places)
    )
    # What was not scored is not doubted: a short form, or a part of a coordination.
    chances: dict[Segments, float] = dict.fromkeys(known, 1.0)
    return Reading(mentions, probabilities=chances | {(span,): score for span, score in scores.items()})


def _lies_in(span: Span, match: Span | None, scored: Container[Span]) -> bool:
    return match is not None and span[1] <= match[1] and match not in scored


def _best_apart(scores: dict[Span, float]) -> dict[Span, list[Segments]]:
    """The longest of the likely spans that do not overlap, each with the rivals that it displaced."""
    rivals: dict[Span, list[Segments]] = {}
    taken: dict[int, Span] = {}
    possible = (span for span in scores if scores[span] > _RIVAL_ABOVE)
    for span in sorted(possible, key=lambda each: (scores[each] <= _PROPOSE_ABOVE, each[0] - each[1], each)):
        if winner := next((taken[at] for at in range(*span) if at in taken), None):
            rivals[winner].append((span,))
        elif scores[span] > _PROPOSE_ABOVE:
            rivals[span] = []
            taken |= dict.fromkeys(range(*span), span)
    return rivals


READER: Reader = Reader(
    "similar",
    "Similar phrases",
    "a likeness to a name in the vocabulary",
    read,
    merge=Merge.OVERRULE_NAMES,
)
