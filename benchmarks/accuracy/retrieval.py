"""Stock and adapted encoders, and exact search in memory. Weights and vectors are kept between runs."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.kept import root
from benchmarks.keys import keyed_by_files
from benchmarks.paths import CHECKOUT
from pipeline.embedding.adaptation import adapt, has_enough_synonyms
from pipeline.embedding.encoder import SentenceEncoder, Vectors
from pipeline.records import Menu, MenuLine
from pipeline.text.wording import wording
from pipeline.vocabulary import Concept, Vocabulary

STOCK = "ibm-granite/granite-embedding-30m-english"
_NAMES_TO_SCAN, _LINES_KEPT = 250, 40


class Retrieval:
    """An encoder, with the vectors of a vocabulary's names. It adapts only where the product would."""

    def __init__(self, concepts: Sequence[Concept], *, adapted: bool) -> None:
        self._concepts = usable = Vocabulary(concepts).usable
        self.names = [
            (concept, name)
            for concept in usable
            for name in {wording(name): name for name in reversed(concept.names)}.values()
        ]
        weights = _kept("weights", usable, self._adapt) if adapted and has_enough_synonyms(usable) else b""
        self.adapted = bool(weights)
        self.encoder = SentenceEncoder(STOCK, weights=weights)
        self.vectors = self._embedded("adapted" if weights else "stock", self.encoder)

    def _embedded(self, label: str, encoder: SentenceEncoder) -> Vectors:
        def embed() -> bytes:
            return encoder.encode([name for _, name in self.names]).astype(np.float16).tobytes()

        stored = np.frombuffer(_kept(label, self._concepts, embed), np.float16)
        return stored.reshape(len(self.names), -1).astype(np.float32)

    def _adapt(self) -> bytes:
        encoder = SentenceEncoder(STOCK)
        stock = self._embedded("stock", encoder)
        rows = {wording(name): n for n, (_, name) in enumerate(self.names)}
        result = adapt(encoder, self._concepts, lambda names: stock[[rows[wording(each)] for each in names]])
        return result.weights if result.trial.is_better else b""


class ExactIndex:
    def __init__(self, retrieval: Retrieval, vocabulary: Vocabulary) -> None:
        allowed = {concept.code for concept in vocabulary.usable}
        rows = [n for n, (concept, _) in enumerate(retrieval.names) if concept.code in allowed]
        self._names, self._vectors = [retrieval.names[n] for n in rows], retrieval.vectors[rows]
        self.encode = retrieval.encoder.encode
        self._menus: dict[str, Menu] = {}

    def nearest(self, texts: Sequence[str], count: int) -> list[Menu]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._menus]:
            self._menus.update(zip(new, map(self._menu, self.encode(new) @ self._vectors.T), strict=True))
        return [self._menus[text][:count] for text in texts]

    def _menu(self, similarities: Vectors) -> Menu:
        best = np.argpartition(similarities, -_NAMES_TO_SCAN)[-_NAMES_TO_SCAN:]
        lines: dict[str, MenuLine] = {}
        for row in best[np.argsort(-similarities[best], kind="stable")]:
            concept, name = self._names[row]
            if concept.code not in lines and len(lines) < _LINES_KEPT:
                lines[concept.code] = MenuLine(
                    concept.code, concept.name, name, round(float(similarities[row]), 4)
                )
        return tuple(lines.values())


@cache
def index_of(vocabulary: Vocabulary, *, adapted: bool = True) -> ExactIndex:
    return ExactIndex(Retrieval(tuple(vocabulary), adapted=adapted), vocabulary)


def kept_path(label: str, concepts: Sequence[Concept]) -> Path:
    code = [
        Path(__file__),
        CHECKOUT / "pipeline" / "devices.py",
        CHECKOUT / "pipeline" / "text" / "wording.py",
    ]
    code += sorted((CHECKOUT / "pipeline" / "embedding").glob("*.py"))
    return root() / "encoders" / keyed_by_files(label, *code, [each.names for each in concepts])


def _kept(label: str, concepts: Sequence[Concept], make: Callable[[], bytes]) -> bytes:
    if not (path := kept_path(label, concepts)).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        (draft := path.with_suffix(".draft")).write_bytes(make())
        draft.rename(path)
    return path.read_bytes()
