"""Dates as spreadsheets write them. The day comes first, as in Brazil, unless the person says otherwise."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from petitions.ml.text import fold

_PORTUGUESE = "jan fev mar abr mai jun jul ago set out nov dez"
_ENGLISH = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTHS = {name: n for names in (_PORTUGUESE, _ENGLISH) for n, name in enumerate(names.split(), start=1)}

_GAP = r"(?:[-/.,\s]|de\b)+"
_DATE = re.compile(
    rf"(\d{{1,4}}|[a-z]+)o?{_GAP}(\d{{1,2}}|[a-z]+){_GAP}(\d{{4}}|\d{{1,2}})"
    r"(?:(?:[-,\s]|as\b)+(\d{1,2})[:h](\d\d)?(?::(\d\d)(?:[.,]\d+)?)?h?\s*([ap]m)?)?"
)
_SERIAL = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")  # days since the end of 1899: the years 1954 to 2091
_FIRST_YEAR, _LAST_YEAR = 1900, 2100


def parse_date(cell: str, *, month_first: bool = False) -> datetime | None:
    """The moment that a cell names, in the office's time zone if it gives none."""
    with suppress(ValueError, KeyError):
        moment = _parse(cell, month_first)
        if _FIRST_YEAR <= moment.year <= _LAST_YEAR:
            return moment if moment.tzinfo else moment.replace(tzinfo=timezone.get_default_timezone())
    return None


def only_month_first(cells: Iterable[str]) -> str | None:
    """A date such as 02/13/2026, if no other shows that the day comes first."""
    example = None
    for cell in cells:
        by_day, by_month = parse_date(cell), parse_date(cell, month_first=True)
        if by_day and not by_month:
            return None
        if by_month and not by_day:
            example = example or cell
    return example


def _parse(cell: str, month_first: bool) -> datetime:
    if _SERIAL.fullmatch(cell):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(cell.replace(",", ".")) * 86400))
    if not (match := _DATE.fullmatch(fold(cell))):
        return datetime.fromisoformat(cell)
    day, month, year, hour, minute, second, half = match.groups()
    if day.isdigit() and len(day) == 4:
        year, day = day, year
    elif day.isalpha() or (month_first and month.isdigit()):
        day, month = month, day
    if len(year) < 2:
        raise ValueError
    return datetime(
        int(year) if len(year) == 4 else datetime.strptime(year, "%y").year,
        int(month) if month.isdigit() else _MONTHS[month[:3]],
        int(day),
        int(hour) % 12 + 12 * (half == "pm") if half else int(hour or 0),
        int(minute or 0),
        int(second or 0),
    )
