"""Dates in ISO 8601, so that they sort as text: times of capture in UTC, and stated dates in their own zone."""

from datetime import UTC, date, datetime

from antmap.common.errors import UsageError
from antmap.sources.date_spellings import period, readings


def in_utc(moment: date) -> str:
    """A time without a zone is taken to be in UTC."""
    if not isinstance(moment, datetime):
        return moment.isoformat()
    return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()[:19] + "Z"


def as_stated(moment: date) -> str:
    if not isinstance(moment, datetime):
        return moment.isoformat()
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def _only_reading(text: str) -> date | None:
    moments = {reading.moment for reading in readings(text)}
    return moments.pop() if len(moments) == 1 else None


def iso_date(text: str) -> str:
    """A day, or a time in UTC, from any spelling that cannot be mistaken; "" for anything else, such as 01/02/2024."""
    moment = _only_reading(text)
    return in_utc(moment) if moment else ""


def stated_date(text: str) -> str:
    """As `iso_date`, but a time keeps its zone and so its calendar day, and a month or a year alone is a date too."""
    moment = _only_reading(text)
    return as_stated(moment) if moment else period(text)


def from_timestamp(text: str) -> str:
    """Seconds since 1970, with or without further digits for parts of a second."""
    return in_utc(datetime.fromtimestamp(int(text[:10]), UTC)) if text.isascii() and text.isdigit() else ""


def date_bound(name: str, value: object) -> str:
    """The user's `since` or `until`: a year, a month, a day or a time."""
    text = "" if value is None else str(value)
    if not text:
        return ""
    if bound := iso_date(text) or period(text):
        return bound
    raise UsageError(f"{name} must be a date such as 2024, 2024-03 or 2024-03-31, not {text!r}")
