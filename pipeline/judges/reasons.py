"""The built-in judge's reasons. Each states a fact about the record, which bears on its weakest point."""

from pipeline.context import Context
from pipeline.lexicon import is_acronym
from pipeline.linking.link import line_features
from pipeline.phrases.candidates import Kind
from pipeline.phrases.surroundings import surroundings_in
from pipeline.priors import weights
from pipeline.records import Record
from pipeline.text.spans import quote_of

# What a neighbouring word must take from the log odds, to be named.
_PULL = 0.5
_LIKELY_RIVAL, _CLEAR_LEAD = 0.1, 0.5


def against_the_mention(context: Context, record: Record) -> str:
    mention, around = record.mention, surroundings_in(context)
    features, phrase = around.features(mention), around.phrase(mention)
    if phrase is None:
        return "These words are not in the text" if not mention.segments else "It has no words"
    if context.memory.recall(mention.words).rejections:
        return "People have rejected these words before"
    if mention.confidence is not None and mention.confidence < 0.7:
        return f"The tagger gives these words only {mention.confidence:.0%}"
    if is_acronym(mention.quote) and not mention.expansion:
        return "The text does not say what this abbreviation stands for"
    if len(mention.segments) > 1:
        return f"It is only a part of “{context.text[mention.segments[0][0] : mention.segments[-1][1]]}”"
    if longer := _longer_phrase(context, record):
        return f"It stands inside a longer phrase: {longer}"
    if phrase.kind is Kind.OTHER:
        return f"These words are no name. The nearest is “{_nearest(record)}”"
    if phrase.kind is Kind.VARIANT:
        return f"These words are only like the name “{_nearest(record)}”"
    if features.get("name_ordinary", 0) > 0.3:
        return "This is also an everyday word"
    return "Little but the name speaks for a mention here"


def against_the_boundary(context: Context, record: Record) -> str:
    rivals = surroundings_in(context).tagged_rivals(record.mention)
    if rivals and rivals[best := max(rivals, key=rivals.__getitem__)] > _LIKELY_RIVAL:
        return f"The tagger also considers “{quote_of(context.text, best)}”"
    if longer := _longer_phrase(context, record):
        return f"A longer phrase may fit better: {longer}"
    return against_the_mention(context, record)


def against_the_line(context: Context, record: Record) -> str:
    named = context.vocabulary.named(record.mention.words)
    if record.check.contradicted:
        return "People have decided these words in another way before"
    if len(named) > 1:
        return f"{len(named):,} concepts have this name"
    if named and record.answer.code != named[0].code:
        return f"These words are a name of {named[0].name}"
    if not named:
        return f"These words are no name. The nearest is “{_nearest(record)}”"
    return "Another line may be meant, although the words name this one"


def in_favour(context: Context, record: Record) -> str:
    check, lines = record.check, line_features(context, record.mention)
    line = lines.get(record.answer.code)
    if check.confirmed:
        documents = f"{check.confirmed:,} documents" if check.confirmed > 1 else "one document"
        return f"People gave these words this answer in {documents}"
    if check.unique and line and line["is_name"]:
        return "The words name this concept and no other"
    if line and (line["ancestor_beside"] or line["descendant_beside"]):
        side = "above" if line["ancestor_beside"] else "under"
        return f"The mention beside it names a concept {side} this one"
    if line and line["is_name"]:
        rivals = [each["by_context"] for each in lines.values() if each["is_name"] and each is not line]
        if line["by_context"] > max(rivals, default=0) + _CLEAR_LEAD:
            return "Of the concepts with this name, it fits the document best"
        count = len(context.vocabulary.named(record.mention.words))
        return f"{count:,} concepts have this name, and little in the text tells them apart"
    return f"The words are close to “{record.menu[record.line - 1].matched}”" if record.line else ""


def _nearest(record: Record) -> str:
    return max(record.menu, key=lambda line: line.similarity).matched


def _longer_phrase(context: Context, record: Record) -> str:
    """With the neighbour on either side that seems to belong with it."""
    around, by_name = surroundings_in(context), weights("phrase")
    features, phrase = around.features(record.mention), around.phrase(record.mention)
    if phrase is None:
        return ""

    def belongs(side: str) -> bool:
        return (
            sum(by_name.get(name, 0) * value for name, value in features.items() if name.startswith(side))
            < -_PULL
        )

    start = phrase.before.start if phrase.before and belongs("before") else phrase.span[0]
    end = phrase.after.end if phrase.after and belongs("after") else phrase.span[1]
    return " ".join(context.text[start:end].split()) if (start, end) != phrase.span else ""
