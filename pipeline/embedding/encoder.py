"""Turning words into vectors."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pipeline.devices import AUTO, cpu_has_bfloat16, torch_device

Vectors = NDArray[np.float32]

_MAX_TOKENS = 64
_BATCH = 128


class Encoder(Protocol):
    @property
    def dimension(self) -> int: ...

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One vector of length 1 for each text."""
        ...


class SentenceEncoder:
    """A sentence-transformers model. Making one loads torch, so do it in the process that uses it."""

    def __init__(self, name: str, device: str = AUTO) -> None:
        import torch
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(name, device=torch_device(device))
        self._model.max_seq_length = _MAX_TOKENS
        # Stored vectors are half precision anyway.
        on_cpu = self._model.device.type == "cpu"
        self._model.to(torch.bfloat16 if on_cpu and cpu_has_bfloat16() else torch.float32)
        self.dimension = int(self.encode(["size"]).shape[1])

    def encode(self, texts: Sequence[str]) -> Vectors:
        # Vocabularies and writers capitalise as they please, and the case of a name says little.
        # The space makes the first word the same piece as in running text: "nausea", not "n", "ause", "a".
        texts = [f" {text.lower()}" for text in texts]
        if len(texts) <= _BATCH:
            return self._batch(texts)
        # The library batches by characters, which says little of how many pieces a rare word takes.
        order = np.argsort([len(self._model.tokenizer.encode(text)) for text in texts], kind="stable")
        batches = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
        vectors = np.concatenate([self._batch([texts[n] for n in batch]) for batch in batches])
        return vectors[np.argsort(order)]

    def _batch(self, texts: list[str]) -> Vectors:
        vectors = self._model.encode(
            texts, batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, dtype=np.float32)
