"""The ranker: a small network that orders a menu by what people chose before. It changes no vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float32]
"""A row of features for each line of a menu."""

_HIDDEN, _STEPS, _DECAY = 16, 100, 5e-3


@dataclass(frozen=True)
class Ranker:
    direct: tuple[float, ...]
    inner: tuple[tuple[float, ...], ...]
    outer: tuple[float, ...]
    knows_no_concept: bool = False
    """In its training, a menu with no right line mostly meant that the vocabulary has no concept."""

    @cached_property
    def _weights(self) -> list[Table]:
        return [np.array(each, dtype=np.float32) for each in (self.direct, self.inner, self.outer)]

    def chances(self, table: Table) -> NDArray[np.float32]:
        """The probability of each line. What is left of 1 is that of none."""
        direct, inner, outer = self._weights
        # An older ranker knows only the first features.
        table = table[:, : len(direct)]
        weights: Table = np.exp(np.clip(table @ direct + np.tanh(table @ inner) @ outer, -30, 30))
        return weights / np.float32(1 + weights.sum())


def fit_ranker(tables: Sequence[Table], right: Sequence[Sequence[bool]], seed: int) -> Ranker:
    import torch
    from torch.nn.utils.rnn import pad_sequence

    rows = pad_sequence([torch.from_numpy(table) for table in tables], batch_first=True)
    wanted = pad_sequence([torch.tensor([not any(each), *each]) for each in right], batch_first=True)
    absent = rows[:, :, 0] == 0
    draw = torch.Generator().manual_seed(seed)
    direct, outer = torch.zeros(rows.shape[2]), torch.zeros(_HIDDEN)
    inner = 0.3 * torch.randn(rows.shape[2], _HIDDEN, generator=draw)
    weights = [each.requires_grad_() for each in (direct, inner, outer)]
    optimiser = torch.optim.Adam(weights, lr=0.05, weight_decay=_DECAY + 0.3 / len(tables))
    for _ in range(_STEPS):
        scores = (rows @ direct + (rows @ inner).tanh() @ outer).masked_fill(absent, -1e4)
        chances = torch.nn.functional.pad(scores, (1, 0)).log_softmax(1)
        optimiser.zero_grad()
        (-chances.masked_fill(~wanted, -1e4).logsumexp(1).mean()).backward()
        optimiser.step()
    return Ranker(tuple(direct.tolist()), tuple(map(tuple, inner.tolist())), tuple(outer.tolist()))
