"""Charts as SVG, drawn on the server. Positions are percentages, so text keeps its size at any width.

A page that shows them links static/css/charts.css.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from django.template.loader import render_to_string
from django.utils.formats import number_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

Format = Callable[[float], str]

MAX_COLUMN_LABELS = 12
MAX_MARKED_POINTS = 20


class Bar(NamedTuple):
    label: str
    values: Sequence[float]  # one for each series, stacked
    figure: str  # their total, as it is to be read
    url: str = ""


def plain(number: float) -> str:
    return number_format(int(number) if number == int(number) else round(number, 3), force_grouping=True)


def bar(values: Sequence[float], top: float) -> SafeString:
    """One stacked bar, to stand in a table beside its figures."""
    pieces = format_html_join(
        "", '<rect class="series-{number}" x="{start}%" width="{size}%" height="100%"/>', _stack(values, top)
    )
    return format_html('<svg class="chart-bar" aria-hidden="true">{}</svg>', pieces)


def bar_chart(title: str, series: Sequence[str], bars: Sequence[Bar]) -> SafeString:
    """Horizontal bars, laid out as a table that can be read without them."""
    top = _highest(bars)
    rows = [(row, bar(row.values, top)) for row in bars]
    return render_to_string("charts/bars.html", {"title": title, "series": series, "rows": rows})


def column_chart(
    title: str, series: Sequence[str], bars: Sequence[Bar], *, y_format: Format = plain
) -> SafeString:
    ticks = _ticks(0, _highest(bars), whole=all(isinstance(value, int) for row in bars for value in row.values))
    slot, every = 100 / max(len(bars), 1), math.ceil(len(bars) / MAX_COLUMN_LABELS)
    columns = [
        {
            "bar": row,
            "left": _svg((n + 0.15) * slot),
            "middle": _svg((n + 0.5) * slot),
            "width": _svg(0.7 * slot),
            "pieces": _stack(row.values, ticks[-1]),
            "labelled": n % every == 0,
        }
        for n, row in enumerate(bars)
    ]
    context = {"title": title, "series": series, "columns": columns, "y_axis": _y_axis(ticks, y_format)}
    return render_to_string("charts/columns.html", context)


def line_chart(
    title: str,
    series: Mapping[str, Sequence[tuple[float, float]]],
    *,
    x_label: str = "",
    x_format: Format = plain,
    y_format: Format = plain,
    x_range: tuple[float, float] | None = None,
    y_range: tuple[float, float] | None = None,
) -> SafeString:
    """Up to five lines of (x, y) points, told apart by dash as well as by colour."""
    xs, ys = ([point[axis] for points in series.values() for point in points] or [0] for axis in (0, 1))
    x_ticks = _ticks(*x_range or (min(xs), max(xs)), whole=all(isinstance(x, int) for x in xs) and not x_range)
    y_ticks = _ticks(*y_range or (min(0, *ys), max(ys)))
    lines = []
    for name, points in series.items():
        placed = [(_svg(_place(x, x_ticks)), _svg(100 - _place(y, y_ticks))) for x, y in points]
        path = " ".join(map(",".join, placed))
        lines.append({"name": name, "path": path, "marks": placed if len(placed) <= MAX_MARKED_POINTS else []})
    context = {
        "title": title,
        "lines": lines,
        "x_label": x_label,
        "x_axis": [(_svg(_place(tick, x_ticks)), x_format(tick)) for tick in x_ticks],
        "y_axis": _y_axis(y_ticks, y_format),
    }
    return render_to_string("charts/lines.html", context)


def _highest(bars: Sequence[Bar]) -> float:
    return max((sum(row.values) for row in bars), default=0)


def _stack(values: Sequence[float], top: float) -> list[dict[str, Any]]:
    pieces, start = [], 0.0
    for number, value in enumerate(values, start=1):
        if value:
            size = 100 * value / top
            pieces.append(
                {"number": number, "start": _svg(start), "size": _svg(size), "rest": _svg(100 - start - size)}
            )
            start += size
    return pieces


def _ticks(low: float, high: float, *, whole: bool = False) -> list[float]:
    """About five round numbers that span the range."""
    high = high if high > low else low + 1
    least = max((high - low) / 5, int(whole))
    magnitude = 10 ** math.floor(math.log10(least))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= least)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return [round(n * step, 12) for n in range(first, max(last, first + 1) + 1)]


def _place(value: float, ticks: list[float]) -> float:
    return 100 * (value - ticks[0]) / (ticks[-1] - ticks[0])


def _y_axis(ticks: list[float], y_format: Format) -> list[tuple[str, str]]:
    return [(_svg(100 - _place(tick, ticks)), y_format(tick)) for tick in ticks]


def _svg(number: float) -> str:
    """As text, because a template would write the number with a decimal comma."""
    return f"{number:z.2f}"
