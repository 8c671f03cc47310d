"""Fine-tuning the encoder as a tagger. Importing this module loads torch."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from pipeline.devices import torch_device
from pipeline.learner.features import MATCH_COLUMNS, TextFeatures, TokenSpan
from pipeline.learner.network import ENCODER_OPTIONS, WIDEST, Network, Window, WindowTokenizer, stacked
from pipeline.learner.targets import MASKED, targets
from pipeline.training_examples import TrainingExample

_BATCH = 8
_ENCODER_RATE, _FEATURE_RATE, _HEAD_RATE = 2e-4, 1e-3, 2e-3
_PASSES, _MOST_PASSES, _STEPS_WANTED, _MOST_STEPS = 6, 40, 300, 6000
# A wider encoder gets the rate that is usual for BERT, and fewer steps, since each costs ten times more.
_SMALL_WIDTH, _LARGE_RATE, _LARGE_STEPS_WANTED = 512, 8e-5, 120
_HIDE_FEATURES, _HIDE_WORDS = 0.25, 0.1


@dataclass(frozen=True)
class _TrainingWindow:
    window: Window
    runs: Tensor
    roles: Tensor
    gaps: dict[TokenSpan, list[bool]]


def fine_tune(
    base_model: str,
    examples: Sequence[tuple[TrainingExample, TextFeatures]],
    seed: int,
    progress: Callable[[float], None],
    device: str,
) -> tuple[Network, WindowTokenizer]:
    torch.manual_seed(seed)
    draw, tokenizer = random.Random(seed), WindowTokenizer(AutoTokenizer.from_pretrained(base_model))
    # Out of training mode, since drawing the encoder's dropout takes a tenth of the time.
    network = Network(AutoModel.from_pretrained(base_model, **ENCODER_OPTIONS))
    network.to(torch_device(device)).train().encoder.eval()
    windows = [
        each for example, features in examples for each in _training_windows(example, features, tokenizer)
    ]
    a_pass = math.ceil(len(windows) / _BATCH)
    small = network.encoder.config.hidden_size <= _SMALL_WIDTH
    wanted = _STEPS_WANTED if small else _LARGE_STEPS_WANTED
    steps = min(max(_PASSES * a_pass, wanted), _MOST_PASSES * a_pass, _MOST_STEPS)
    optimiser = _optimiser(network, _ENCODER_RATE if small else _LARGE_RATE)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.1 * steps), (steps - step) / (0.9 * steps))
    )
    for step, batch in zip(range(steps), _batches(windows, draw), strict=False):
        inputs = [_with_dropout(each.window, tokenizer.pretrained.mask_token_id, draw) for each in batch]
        _loss(network, inputs, batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        progress((step + 1) / steps)
    return network.eval(), tokenizer


def _training_windows(
    example: TrainingExample, features: TextFeatures, tokenizer: WindowTokenizer
) -> Iterator[_TrainingWindow]:
    wanted = targets(example, features, WIDEST)
    for window in tokenizer.windows(features):
        start, stop = window.place.start, window.place.stop
        runs = torch.tensor(wanted.runs[start:stop])
        runs[torch.arange(start, stop)[:, None] + torch.arange(WIDEST) >= stop] = MASKED
        gaps = {(a - start, b - start): gap for (a, b), gap in wanted.gaps.items() if start <= a and b < stop}
        if (runs != MASKED).any():
            yield _TrainingWindow(window, runs, torch.tensor(wanted.roles[start:stop]), gaps)


def _optimiser(network: Network, encoder_rate: float) -> torch.optim.Optimizer:
    # The table of word pieces is most of the weights, and a corpus touches little of it.
    network.encoder.get_input_embeddings().requires_grad_(False)
    rates = {"encoder": encoder_rate, "clues": _FEATURE_RATE}
    groups: dict[float, list[Tensor]] = {}
    for name, weights in network.named_parameters():
        if weights.requires_grad:
            groups.setdefault(rates.get(name.split(".")[0], _HEAD_RATE), []).append(weights)
    return torch.optim.AdamW([{"params": each, "lr": rate} for rate, each in groups.items()], fused=True)


def _batches(windows: Sequence[_TrainingWindow], draw: random.Random) -> Iterator[list[_TrainingWindow]]:
    """Without end, and of like lengths, so that little is padding."""
    while True:
        ordered = sorted(windows, key=lambda each: len(each.window.pieces) + draw.gauss(0, 8))
        batches = [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]
        yield from draw.sample(batches, len(batches))


def _with_dropout(window: Window, mask: int | None, draw: random.Random) -> Window:
    """With some words hidden, or all matches with names and memory, so that it leans on neither."""
    if draw.random() < _HIDE_FEATURES:
        unmatched = window.token_features.index_fill(1, torch.tensor(MATCH_COLUMNS), 0)
        return replace(window, token_features=unmatched, span_features=torch.zeros_like(window.span_features))
    if mask is None:
        return window
    hidden = torch.rand(len(window.token_features)) < _HIDE_WORDS
    return replace(window, pieces=window.pieces.masked_fill(hidden[window.owners], mask))


def _loss(network: Network, windows: list[Window], batch: list[_TrainingWindow]) -> Tensor:
    scores = network(windows)
    runs = stacked([each.runs for each in batch], MASKED).to(scores.runs.device)
    roles = stacked([each.roles for each in batch], MASKED).to(scores.runs.device)
    known = runs != MASKED
    loss = functional.binary_cross_entropy_with_logits(
        scores.runs, runs.clamp(min=0).float(), weight=known, reduction="sum"
    )
    loss += functional.nll_loss(scores.roles.transpose(1, 2), roles, ignore_index=MASKED, reduction="sum")
    for states, each in zip(scores.states, batch, strict=True):
        for run, left_out in each.gaps.items():
            odds = network.gap_odds(states, *run)
            loss += functional.binary_cross_entropy_with_logits(odds, odds.new_tensor(left_out))
    return loss / len(batch)
