"""What people said of one document, in the form that everything here learns from."""

import hashlib
from dataclasses import dataclass

from pipeline.documents import Annotation
from pipeline.text.spans import Segments, Span, extent, overlap


@dataclass(frozen=True, slots=True)
class TrainingExample:
    id: str
    text: str
    mentions: tuple[Annotation, ...]
    """Confirmed, with the vocabulary's own codes."""
    rejected: tuple[Segments, ...] = ()
    """Not a mention."""
    complete: tuple[Span, ...] = ()
    """Stretches in which no mention is missing."""

    @property
    def whole(self) -> bool:
        return self.is_complete(((0, len(self.text)),))

    def is_complete(self, segments: Segments) -> bool:
        reached, end = extent(segments)
        for start, to in sorted(self.complete):
            if start <= reached:
                reached = max(reached, to)
        return reached >= end

    def is_decided(self, segments: Segments) -> bool:
        """Whether the example says if a mention here would be right."""
        places = (mention.segments for mention in self.mentions)
        return bool(segments) and (
            self.is_complete(segments)
            or segments in self.rejected
            or any(overlap(segments, place) for place in places)
        )

    def fold(self, purpose: str, folds: int) -> int:
        """A fold that follows from a hash of the text, so that copies of a document fall together."""
        return int.from_bytes(hashlib.sha256(f"{purpose} {self.text}".encode()).digest()[:8]) % folds
