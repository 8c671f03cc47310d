"""How many calls an experiment will make, and how long they will take."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from pipeline.config import ModelSpec
from pipeline.llm.chat import Reply, Request
from pipeline.measure.consistency.asking import Examination, Turn
from pipeline.measure.consistency.design import SOFT, Cell, Design, Text, offered_pairs
from pipeline.text.words import words

_SAMPLE_CHARACTERS = 600
_SAMPLE_ITEMS = 5
_REPLY_TOKENS_AN_ITEM = 6
_REPLY_TOKENS_A_MENTION = 22


@dataclass(frozen=True, slots=True)
class ModelSpeed:
    """One model's speed on this server, in seconds."""

    byte_read: float
    token_written: float
    cached_answer: float


@dataclass(frozen=True, slots=True)
class Estimate:
    cells: int
    items: int
    """The distinct items assumed in an average text. Only the surveys can tell the real number."""
    calls: int
    most_calls: int | None
    seconds: float


def pace(design: Design, model: ModelSpec, timed: Callable[[Request], tuple[Reply, float]]) -> ModelSpeed:
    """From three short calls on the opening of a text: a new prompt, the same again, and a list."""
    sample = Text("", design.texts[0].text[:_SAMPLE_CHARACTERS])
    short = replace(design, most_items=_SAMPLE_ITEMS, text_first=True)
    examination = Examination(short, Cell(model, offered_pairs()[SOFT], 0.0), sample)
    question = examination.request(Turn("it", 0))
    (_, new), (_, cached) = timed(question), timed(question)
    survey, listing = timed(examination.request(Turn("", 0)))
    byte_read = max(0.0, new - cached) / len(question.messages[0].content.encode())
    writing = listing - cached - byte_read * len(examination.cell.pair.survey)
    # A list too short to time leaves the answer's two tokens as the only measure.
    enough = writing > 0 and survey.reply_tokens > _REPLY_TOKENS_AN_ITEM
    return ModelSpeed(byte_read, writing / survey.reply_tokens if enough else cached / 2, cached)


def likely_items(design: Design, text: Text) -> int:
    return min(design.most_items, 4 + len(words(text.text)) // 50)


def likely_calls(design: Design, text: Text) -> int:
    """For one cell."""
    return design.trials * (1 + likely_items(design, text) + len(design.decoys_for(text)))


def most_calls(design: Design) -> int | None:
    """If every list is full and no item comes twice. None with the model reader, whose list can grow."""
    if design.reader:
        return None
    asked = (design.trials * design.most_items + len(design.decoys_for(text)) for text in design.texts)
    return len(design.cells) * design.trials * sum(1 + each for each in asked)


def estimate(design: Design, paces: Mapping[str, ModelSpeed]) -> Estimate:
    cells = design.cells
    items = [likely_items(design, text) for text in design.texts]
    seconds = 0.0
    for text, listed in zip(design.texts, items, strict=True):
        size, asked = len(text.text.encode()), listed + len(design.decoys_for(text))
        if design.text_first:
            seconds += sum(size * paces[model.name].byte_read for model in design.models)
        for cell in cells:
            speed, pair = paces[cell.model.name], cell.pair
            read = (1 + asked) * (len(pair.presence) + (0 if design.text_first else size))
            if not pair.survey:  # The reader's prompt starts otherwise, and displaces the cached text.
                read += 2 * size
            written = listed * (_REPLY_TOKENS_AN_ITEM if pair.survey else _REPLY_TOKENS_A_MENTION)
            trial = written * speed.token_written + (1 + asked) * speed.cached_answer
            seconds += read * speed.byte_read + design.trials * trial
    calls = len(cells) * sum(likely_calls(design, text) for text in design.texts)
    return Estimate(len(cells), round(sum(items) / len(items)), calls, most_calls(design), seconds)
