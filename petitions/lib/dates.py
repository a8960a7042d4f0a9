from datetime import date, datetime

from django.utils import timezone
from django.utils.formats import date_format


def format_date(day: date) -> str:
    return date_format(day, "SHORT_DATE_FORMAT")


def format_datetime(moment: datetime) -> str:
    return date_format(timezone.localtime(moment), "SHORT_DATETIME_FORMAT")
