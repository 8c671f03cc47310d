"""Three chances that make a record right: that it is a mention, its boundaries, and its line.

Each is a logistic regression, fitted once on public corpora. Decisions reach it through the memory,
the tagger and the ranker.
"""

import math
from dataclasses import dataclass

from pipeline.context import Context
from pipeline.embedding.closeness import closeness
from pipeline.linking.link import line_features
from pipeline.phrases.features import Features
from pipeline.phrases.surroundings import surroundings_in
from pipeline.priors import probability
from pipeline.records import AnswerKind, Record

_OF_THE_LINE = (
    "is_name",
    "is_preferred_name",
    "any_name_letters",
    "any_name_inside",
    "any_name_our_words",
    "any_name_their_words",
    "any_name_other_numeral",
    "names",
    "depth",
    "descendants",
    "closeness_gap",
    "ancestor_in_document",
    "descendant_in_document",
    "relatives_in_document",
    "same_concept_in_document",
    "ancestor_beside",
    "descendant_beside",
    "precedent_share",
    "precedent_count",
    "used",
    "usage",
)
# Set by hand for runs with no tagger, since their fitted weights come from runs with no memory.
_CONFIRMED, _CONTRADICTED = 1.0, -1.2


@dataclass(frozen=True, slots=True)
class Assessment:
    mention: float
    boundary: float
    """If it is a mention."""
    line: float
    """If its boundaries are right."""

    @property
    def right(self) -> float:
        return self.mention * self.boundary * self.line


def assess(context: Context, record: Record) -> Assessment:
    """The record has a menu."""
    own, check = features(context, record), record.check
    if record.mention.confidence is not None:
        chances = [probability(f"judge_{part}_with_tagger", own) for part in ("mention", "boundary", "line")]
    else:
        remembered = _CONFIRMED * math.log1p(check.confirmed) + _CONTRADICTED * math.log1p(check.contradicted)
        chances = [probability(f"judge_{part}", own, remembered) for part in ("mention", "boundary", "line")]
    is_answered = record.answer.kind in (AnswerKind.CONCEPT, AnswerKind.NO_CONCEPT)
    return Assessment(chances[0], chances[1], chances[2] * is_answered)


def features(context: Context, record: Record) -> Features:
    mention, around = record.mention, surroundings_in(context)
    own = {
        "bias": 1,
        "words": math.log(max(len(mention.quote.split()), 1)),
        "gapped": len(mention.segments) > 1,
        "short_form": mention.quote.removesuffix("s") in context.abbreviations,
        "nearness": 3 * (min(closeness(context.index, max(line.similarity for line in record.menu)), 1) - 1),
    }
    if mention.confidence is not None:
        somewhere = min(mention.confidence + sum(around.tagged_rivals(mention).values()), 1)
        own |= {
            "tagger": _log_odds(mention.confidence),
            "tagger_chance": mention.confidence,
            "tagger_somewhere": _log_odds(somewhere),
            "tagger_rivals": _log_odds(max(around.tagged_rivals(mention).values(), default=0)) + 3,
        }
    return around.features(mention) | {
        name: float(value) for name, value in (own | _of_answer(context, record)).items() if value
    }


def _of_answer(context: Context, record: Record) -> Features:
    check, ranked = record.check, record.answer.ranked
    lines = line_features(context, record.mention)
    of_memory = {"confirmed": math.log1p(check.confirmed), "contradicted": math.log1p(check.contradicted)}
    if (line := lines.get(record.answer.code)) is None:
        return of_memory | {"no_line": 1}
    rivals = [each["by_meaning"] for code, each in lines.items() if code != record.answer.code]
    return (
        of_memory
        | {name: line[name] for name in _OF_THE_LINE}
        | {
            "unique": check.unique,
            "shared": math.log(max(len(context.vocabulary.named(record.mention.words)), 1)),
            "prior": _log_odds(line["prior"]),
            "margin": 3 * min(line["by_meaning"] - max(rivals, default=0), 0.4),
            "ranked": ranked is not None,
            "rank": 0 if ranked is None else _log_odds(ranked),
        }
    )


def _log_odds(chance: float) -> float:
    """Halved, to be of a size with the rest."""
    return math.log((chance + 2e-3) / (1 - chance + 2e-3)) / 2
