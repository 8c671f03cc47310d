"""What training makes: a tagger that finds mentions, and a ranker that orders their menus."""

from dataclasses import dataclass
from typing import IO, Literal, Protocol
from zipfile import ZipFile

from pydantic import TypeAdapter

from pipeline.devices import AUTO
from pipeline.learner.features import TextFeatures
from pipeline.learner.ranker import Ranker
from pipeline.text.spans import Segments

_SETTINGS = "learner.json"


class Tagger(Protocol):
    def tag(self, features: TextFeatures) -> dict[Segments, float]:
        """Each place that may be a mention, with its probability. Places left out have next to none."""
        ...

    def save(self, archive: ZipFile) -> None: ...


@dataclass(frozen=True)
class DecodingOptions:
    """What the training examples allow the tagger to do."""

    proposes: bool = True
    """False without enough complete text: the tagger has then seen only what other readers propose."""
    nests: bool = False
    splits: bool = False
    """People mark the parts of a coordination, so the tagger's whole ones are split too."""
    threshold: float = 0.35
    """The probability above which a place is proposed. The default is that of release 0.1.0's learners."""


@dataclass(frozen=True)
class _Settings:
    habits: DecodingOptions
    """The stored file's name for the decoding options."""
    ranker: Ranker | None
    layout: Literal[1] = 1
    """The network and all features belong together. A change to any of them is a new layout,
    and weights of another layout do not load.
    """


@dataclass(frozen=True, eq=False)
class Learner:
    tagger: Tagger
    ranker: Ranker | None = None
    """None where it measured no better than the menu's own order."""
    decoding: DecodingOptions = DecodingOptions()

    def save(self, file: IO[bytes]) -> None:
        """A ZIP of JSON and safetensors, so that loading it runs no stored code."""
        with ZipFile(file, "w") as archive:
            archive.writestr(
                _SETTINGS, TypeAdapter(_Settings).dump_json(_Settings(self.decoding, self.ranker))
            )
            self.tagger.save(archive)

    @classmethod
    def load(cls, file: IO[bytes], device: str = AUTO) -> "Learner":
        from pipeline.learner.tagger import NetworkTagger

        with ZipFile(file) as archive:
            settings = TypeAdapter(_Settings).validate_json(archive.read(_SETTINGS))
            return cls(NetworkTagger.load(archive, device), settings.ranker, settings.habits)
