"""Dates as spreadsheets write them. The day comes first, as in Brazil, unless the person says otherwise.

dateparser reads the words. Digits are read here, because it takes 0.8 ms a cell (160 s for 200,000 rows), silently
swaps the day and month of 02/13/2026, and fails on "3 set 2026 14h" and "1º de março de 2026".
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from django.utils import timezone

_SERIAL = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")  # days since the end of 1899: the years 1954 to 2091
_NUMERIC = re.compile(r"(?<![\d:])(\d\d?|\d{4})[-/.,\s]+(\d\d?)[-/.,\s]+(\d{4}|\d\d?)(?![\d:])")
_TIME = re.compile(
    r"(?<![-,\s])(?:[-,\s]|[àa]s\b)+(\d\d?)[:h](\d\d)?(?::(\d\d)(?:[.,]\d+)?)?(?:h|min)?\s*([ap]m)?$", re.I
)
_ORDINAL = re.compile(r"(?<=\d)[oº°](?!\w)", re.I)
_IN_WORDS = re.compile(r"\d\W+[^\W\d]{2}.*\d\d|^[^\W\d]{3}\D*\d+\D+\d\d")  # with a day and a year
_YEARS = range(1900, 2101)
_LONGEST = 80


def parse_date(cell: str, *, month_first: bool = False) -> datetime | None:
    """The moment that a cell names, in the office's time zone if it gives none."""
    if len(cell) > _LONGEST or (moment := _parse(cell, month_first)) is None or moment.year not in _YEARS:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.get_default_timezone())


def month_first_example(cells: Iterable[str]) -> str | None:
    """A date such as 02/13/2026, if no other shows that the day comes first."""
    example = None
    for cell in cells:
        if (match := _NUMERIC.search(cell)) and len(match[1]) <= 2:
            if int(match[1]) > 12 and parse_date(cell):
                return None
            if not example and int(match[2]) > 12 and parse_date(cell, month_first=True):
                example = cell
    return example


@lru_cache(maxsize=4096)
def _parse(cell: str, month_first: bool) -> datetime | None:
    if _SERIAL.fullmatch(cell):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(cell.replace(",", ".")) * 86400))
    with suppress(ValueError):
        return datetime.fromisoformat(cell)
    with suppress(ValueError, OverflowError):
        time = _TIME.search(cell)
        moment = _parse_day(cell[: time.start()] if time else cell, month_first)
        if not (time and moment):
            return moment
        hour, minute, second = (int(digits or 0) for digits in time.group(1, 2, 3))
        hour = hour % 12 + 12 * (time[4].lower() == "pm") if time[4] else hour
        return moment.replace(hour=hour, minute=minute, second=second)
    return None


@lru_cache(maxsize=16_384)
def _parse_day(text: str, month_first: bool) -> datetime | None:
    text = _ORDINAL.sub("", text)
    if match := _NUMERIC.search(text):
        day, month, year = match.groups()
        if len(day) == 4:
            year, day = day, year
        elif month_first:
            day, month = month, day
        moment = datetime.strptime(f"{day} {month} {year}", "%d %m %Y" if len(year) == 4 else "%d %m %y")
        if match[0] == text:
            return moment
        text = text.replace(match[0], moment.date().isoformat())  # beside a weekday, or a time zone
    elif not _IN_WORDS.search(text):
        return None
    return _parser().get_date_data(text).date_obj


@cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    settings = {"DATE_ORDER": "DMY", "STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(languages=["pt", "en"], settings=settings)
