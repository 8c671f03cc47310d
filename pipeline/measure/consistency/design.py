"""Everything that decides an experiment. It is frozen when the experiment starts."""

from dataclasses import dataclass, field
from importlib.resources import files
from itertools import product

from pipeline.config import Config, ModelSpec
from pipeline.measure.consistency.key import KeyEntry
from pipeline.measure.consistency.places import places

SOFT, HARD, READER = "soft", "hard", "reader"
LONGEST_ITEM = 60


@dataclass(frozen=True, slots=True)
class Text:
    name: str
    text: str


@dataclass(frozen=True, slots=True)
class PromptPair:
    """Two questions, in which `{subject}` stands for what to list and `{item}` for the item asked about."""

    name: str
    survey: str
    """Empty where the project's model reader does the surveys."""
    presence: str


@dataclass(frozen=True, slots=True)
class Cell:
    model: ModelSpec
    pair: PromptPair
    temperature: float

    def __str__(self) -> str:
        return f"{self.model.name}, {self.pair.name} prompts, temperature {self.temperature:g}"


def offered_pairs() -> dict[str, PromptPair]:
    survey, presence, hardening = map(_template, ("soft_survey.txt", "soft_presence.txt", "hardening.txt"))
    return {
        SOFT: PromptPair(SOFT, survey, presence),
        HARD: PromptPair(HARD, f"{hardening} {survey}", f"{hardening} {presence}"),
        READER: PromptPair(READER, "", presence),
    }


@dataclass(frozen=True, slots=True)
class Design:
    subject: str
    """What to list: "ingredients of the apple pie"."""
    texts: tuple[Text, ...]
    models: tuple[ModelSpec, ...]
    pairs: tuple[PromptPair, ...]
    temperatures: tuple[float, ...]
    trials: int
    decoys: tuple[str, ...] = ()
    key: tuple[KeyEntry, ...] = ()
    text_first: bool = True
    """Every prompt then starts alike, and the model server reads the text once."""
    most_items: int = 40
    """Small models repeat themselves until they are stopped, so a list has an end."""
    seed: int = 0
    reader: Config | None = None
    """The project's task, examples and prompts, if a pair uses its model reader."""
    frame: str = field(default_factory=lambda: _template("frame.jinja"))

    @property
    def cells(self) -> list[Cell]:
        return [Cell(*each) for each in product(self.models, self.pairs, self.temperatures)]

    @property
    def order(self) -> list[tuple[int, int]]:
        """The numbers of each cell and text, such that a model is loaded once and reads each text once."""
        cells = self.cells
        return [
            (number, text)
            for model in self.models
            for text in range(len(self.texts))
            for number, cell in enumerate(cells)
            if cell.model == model
        ]

    def decoys_for(self, text: Text) -> list[str]:
        """A decoy whose words are in a text is not known to be absent from it."""
        return [decoy for decoy in self.decoys if not places(text.text, decoy)]


def _template(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8").strip()
