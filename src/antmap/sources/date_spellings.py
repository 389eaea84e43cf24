"""The ways in which people and programs write a date."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache
from typing import NamedTuple

CERTAIN = ""  # the order of a spelling that names its month, or starts with a year of four digits

_YEARS = range(1000, 2200)  # others are placeholders, such as 0001, or belong to another calendar
# These spare most piles the twentieth of a second that it takes to ask ICU for the others.
_ENGLISH_NAMES = "january february march april may june july august september october november december".split()
_ENGLISH_MONTHS = {name[:end]: number for number, name in enumerate(_ENGLISH_NAMES, 1) for end in (3, None)}
_FIRST_SHORT_YEAR = 69  # 69 is 1969 and 68 is 2068, as in POSIX
_LONGEST_SPELLING = 120  # JavaScript's, which spells out its time zone, takes about 70 characters
_LANGUAGES = "en ar bg ca cs da de el es fi fr he hi hu id it nb nl pl pt ro ru sk sv tr uk".split()
# Those of mail, and others that mean one zone only. IST, for one, means three.
_ZONE_HOURS = {
    **{"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2},
    **{"eet": 2, "eest": 3, "msk": 3, "hkt": 8, "sgt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11},
    **{"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8},
}

_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?")
# Seconds since 1970, from 1973 on, and then perhaps milli-, micro- or nanoseconds.
_EPOCH = re.compile(r"(\d{9,10})(?:\d{3}){0,3}(?:\.\d+)?")
_TIME = re.compile(
    r"""
    (?:(?P<half_before>上午|下午|午前|午後|오전|오후)\s*)?
    (?<!\d)(?P<hour>\d{1,2})
    (?:(?:[:h時时시]\s?|\.(?=\d\d\s*(?:[ap]\.?m\b|uhr)))(?P<minute>\d\d)(?!\d)|(?=\s*[ap]\.?m\b))
    (?::(?P<second>\d\d)(?:[.,]\d+)?)?
    \s*(?P<half>[ap](?=\.?\s?m\b))?(?(half)\.?\s?m\.?)
    \s*(?P<zone>[a-z]{1,4}\b)?
    \s*(?:(?P<sign>[+-])(?P<zone_hours>\d{1,2}):?(?P<zone_minutes>\d\d)?(?![\d/.-]))?
    """,
    re.VERBOSE,
)
_AFTERNOON = ("p", "下午", "午後", "오후")
_MONTH = r"(?P<month>[^\s\d.,/'’:;()|-]{2,})"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|o|°)?"
_GAP = r"[\s.,/-]*(?:(?:del?|of)\s+|d['’])?"
_CERTAIN_SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)")
    for pattern in (
        r"(?P<year>\d{4})\s*[-/.\s年년]\s*(?P<month>\d{1,2})\s*[-/.\s月월]\s*(?P<day>\d{1,2})",
        r"(?P<day>\d{1,2})\s+(?:tháng|thg)\s+(?P<month>\d{1,2}),?\s+(?:năm\s+)?(?P<year>\d{4})",
        rf"{_DAY}{_GAP}{_MONTH}{_GAP}(?P<year>\d{{4}})",
        rf"{_MONTH}{_GAP}{_DAY}[\s.,/-]+(?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
        rf"{_DAY}{_GAP}{_MONTH}{_GAP}'?(?P<year>\d\d)",  # as mail and spreadsheets write it
        rf"{_MONTH}{_GAP}{_DAY},\s*'?(?P<year>\d\d)",
    )
]
_NUMBERS = re.compile(r"(?<![\d./-])(\d{1,2})([./-])\s?(\d{1,2})\2\s?(\d{4}|\d\d)(?![./-]?\d)")
_PERIODS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})(?:年|년)?",
        r"(?P<year>\d{4})\s*[-/年년]\s*(?P<month>\d{1,2})(?:月|월)?",
        r"(?P<month>\d{1,2})/(?P<year>\d{4})",
        rf"{_MONTH}{_GAP}(?P<year>\d{{4}})",
    )
]


class Reading(NamedTuple):
    """One thing that a spelling may mean."""

    moment: date  # a datetime if it has a time, with the zone that it states
    order: str = CERTAIN  # "dmy", "mdy" or "ymd"


def readings(text: str) -> list[Reading]:
    """Every day or time that `text` may mean: none if it is no date, and two for 01/02/2024."""
    text = text.strip()
    if not text or len(text) > _LONGEST_SPELLING:
        return []
    if moment := _machine_spelling(text):
        return [Reading(moment)] if moment.year in _YEARS else []
    text = _folded(text)
    try:
        clock, text = _split_time(text)
    except ValueError:
        return []
    days = _certain_days(text) or list(_numbered_days(text))
    if clock is None:
        return days
    return [Reading(datetime.combine(day, clock), order) for day, order in days]


def period(text: str) -> str:
    """A year or a month without a day, as 2024 or 2024-03; "" for anything else."""
    text = _folded(text.strip()[:_LONGEST_SPELLING])
    for pattern in _PERIODS:
        if match := pattern.fullmatch(text):
            month = match.groupdict().get("month")
            if first := _day(match["year"], month or "1", "1"):
                return first.isoformat()[: 7 if month else 4]
    return ""


def _folded(text: str) -> str:
    # Python folds the Turkish İ to an i and a dot.
    return unicodedata.normalize("NFKC", text).casefold().replace("\u0307", "").replace("−", "-")


def _machine_spelling(text: str) -> date | None:
    try:
        if text[4:5] != "-":
            if compact := _COMPACT.fullmatch(text):
                year, month, day, hour, minute, second = map(int, compact.groups("0"))
                return datetime(year, month, day, hour, minute, second)
            if epoch := _EPOCH.fullmatch(text):
                return datetime.fromtimestamp(int(epoch[1]), UTC)
            if text.isdigit() and len(text) != len("20240313"):
                return None
        return date.fromisoformat(text) if len(text) <= len("2024-03-13") else datetime.fromisoformat(text)
    except ValueError:
        return None


def _split_time(text: str) -> tuple[time | None, str]:
    """The time of day, and the text without it. Raises ValueError for an impossible one."""
    match = _TIME.search(text)
    if not match:
        return None, text
    hour = int(match["hour"])
    if half := match["half"] or match["half_before"]:
        hour = hour % 12 + (12 if half in _AFTERNOON else 0)
    zone = None
    if match["sign"]:
        offset = timedelta(hours=int(match["zone_hours"]), minutes=int(match["zone_minutes"] or 0))
        zone = timezone(-offset if match["sign"] == "-" else offset)
    elif match["zone"] in _ZONE_HOURS:
        zone = timezone(timedelta(hours=_ZONE_HOURS[match["zone"]]))
    other_word = "" if zone else match["zone"] or ""  # it may be the month
    clock = time(hour, int(match["minute"] or 0), int(match["second"] or 0), tzinfo=zone)
    return clock, f"{text[: match.start()]} {other_word} {text[match.end() :]}"


def _certain_days(text: str) -> list[Reading]:
    for pattern in _CERTAIN_SPELLINGS:
        days = [day for match in pattern.finditer(text) if (day := _day(*match.group("year", "month", "day")))]
        if days:
            return [Reading(day) for day in dict.fromkeys(days)]
    return []


def _numbered_days(text: str) -> Iterator[Reading]:
    for first, separator, second, third in _NUMBERS.findall(text):
        orders = {"dmy": (third, second, first), "mdy": (third, first, second)}
        if len(first) == len(third) and separator != ".":  # those who write dots put a short year last
            orders["ymd"] = (first, second, third)
        for order, fields in orders.items():
            if day := _day(*fields):
                yield Reading(day, order)


def _day(year: str, month: str, day: str) -> date | None:
    full_year = int(year)
    if len(year) == 2:
        full_year += 1900 if full_year >= _FIRST_SHORT_YEAR else 2000
    month_number = int(month) if month.isdecimal() else _ENGLISH_MONTHS.get(month) or _month_numbers().get(month, 0)
    try:
        return date(full_year, month_number, int(day)) if full_year in _YEARS else None
    except ValueError:
        return None


@cache
def _month_numbers() -> dict[str, int]:
    """ICU's long and short names of the months, but for any that means two months in two languages."""
    from icu4py.messageformat import MessageFormat

    meanings: dict[str, set[int]] = {}
    for language in _LANGUAGES:
        names = MessageFormat("{day,date,MMMM|MMM|LLLL|LLL}", f"{language}@calendar=gregorian")
        for month in range(1, 13):
            for name in _folded(names.format({"day": datetime(2000, month, 15)})).split("|"):
                word = re.split(r"[\s’']", name)[-1].rstrip(".")  # Catalan's come with a preposition
                without_accents = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
                for spelling in word, without_accents:
                    meanings.setdefault(spelling, set()).add(month)
    return {name: months.pop() for name, months in meanings.items() if len(months) == 1}
