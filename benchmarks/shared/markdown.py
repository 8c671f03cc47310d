"""Tables of results."""

from collections.abc import Iterable, Sequence

from pipeline.measure.census import Count, Share


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [
        columns,
        ["---", *["--:"] * (len(columns) - 1)],
        *([_cell(each) for each in row] for row in rows),
    ]
    return f"\n### {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


def _cell(value: object) -> str:
    if isinstance(value, Count | Share):
        value = value.value
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 10 else f"{value:,.0f}"
    return "unknown" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
