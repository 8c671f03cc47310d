"""Where to draw the learning curve and the reliability plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from pipeline.learning.trust import Bin
from reviewapp.learning.models import Version

# The plot's edges, in the view box of learning/chart.html.
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 408, 10, 230
_TICKS = 5
_SHARES = [(n / _TICKS, f"{n / _TICKS:.1f}") for n in range(_TICKS + 1)]


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    label: str
    hollow: bool = False


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    across_title: str
    up_title: str
    across: list[tuple[float, str]]
    points: list[Point]
    diagonal: bool = False

    @property
    def up(self) -> list[tuple[float, str]]:
        return [(_y(share), label) for share, label in _SHARES]


def learning_curve(versions: Sequence[Version]) -> Chart | None:
    """None until a version has been tested."""
    tested = sorted((each for each in versions if each.marks), key=lambda each: (each.mentions, each.number))
    if not tested:
        return None
    unit = 10 ** max(0, len(str(tested[-1].mentions)) - 2)
    step = ceil(tested[-1].mentions / _TICKS / unit) * unit
    points = [
        Point(
            _x(each.mentions / (step * _TICKS)),
            _y(f1 := each.marks["f1"] or 0),
            f"{each}: F1 {f1:.3f} after {each.mentions:,} mentions",
            hollow=not each.ever_used,
        )
        for each in tested
    ]
    across = [(_x(n / _TICKS), f"{n * step:,}") for n in range(_TICKS + 1)]
    return Chart("The learning curve", "Mentions trained on", "F1 on documents kept out", across, points)


def reliability(bins: Sequence[Bin]) -> Chart:
    points = [
        Point(
            _x(each.mean_trust),
            _y(each.share_right),
            f"Trust {each.mean_trust:.2f}: {each.share_right:.0%} of {each.records:,} records were right",
        )
        for each in bins
    ]
    across = [(_x(share), label) for share, label in _SHARES]
    return Chart("Reliability", "Trust", "Share that was right", across, points, diagonal=True)


def _x(share: float) -> float:
    return round(_LEFT + share * (_RIGHT - _LEFT), 1)


def _y(share: float) -> float:
    return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)
