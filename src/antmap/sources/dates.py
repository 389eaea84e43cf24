"""Times of capture, as ISO 8601 in UTC, so that they sort as text."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from antmap.common.errors import UsageError

_START_OF_A_TIME = re.compile(r"\d{4}(-(0[1-9]|1[0-2]))?")
_COMPACT = re.compile(r"\d{14}")


def _format(moment: datetime) -> str:
    return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat(timespec="seconds")[:19] + "Z"


def iso_date(text: str) -> str:
    """A time as archives, mail headers and programs write it; "" for anything else, such as 01/02/2024."""
    text = text.strip()
    try:
        if _COMPACT.fullmatch(text):
            return _format(datetime.strptime(text, "%Y%m%d%H%M%S"))
        if text[:4].isdigit():
            return _format(datetime.fromisoformat(text))[: 10 if len(text) <= 10 else None]
        return _format(parsedate_to_datetime(text))
    except (ValueError, OverflowError):
        return ""


def from_timestamp(text: str) -> str:
    """Seconds since 1970, with or without further digits for parts of a second."""
    return _format(datetime.fromtimestamp(int(text[:10]), UTC)) if text.isascii() and text.isdigit() else ""


def date_bound(name: str, value: object) -> str:
    """The user's `since` or `until`: a year, a month, a day or a time."""
    text = "" if value is None else str(value)
    if not text or _START_OF_A_TIME.fullmatch(text):
        return text
    if bound := iso_date(text):
        return bound
    raise UsageError(f"{name} must be a date such as 2024, 2024-03 or 2024-03-31, not {text!r}")
