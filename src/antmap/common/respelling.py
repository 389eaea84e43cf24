"""What spreadsheets make of a cell's text when they open and save a CSV file."""

import re
import unicodedata
from decimal import Decimal

_GUARD = re.compile(r"^'+(?=\s*[=+@-]|\s)")  # the apostrophe that keeps a cell from running as a formula
_NUMBER = re.compile(
    r"(?P<sign>[-+(]?)[$€£]?(?P<digits>(?:\d{1,40}|\d{0,40}[.,]\d{1,40})(?:[eE][-+]?\d{1,3})?) ?(?P<unit>[%$€£)]?)"
)
_GROUPED = re.compile(r"\d{1,3}(?:[.,'’\s]\d{3})+")
_MONTH = (  # as the languages of western Europe shorten them
    "(?:janv?|jän|ene|gen|feb|févr?|fev|mars?|mär|mrz|mrt|apr|avr|abr|ma[yijg]|mei|jun|juin|giu|jul|juil|lug"
    "|aug|août?|ago|sept?|set|o[cktu]t|nov|de[cz]|déc|dic)"
)
_TIME = r"\d{1,2}(?::\d\d){1,2}(?: ?[ap]m)?"
# As spreadsheets write them: 2024-03-01, 01.03.24, 10:30:00, 1-Mar, 03. Jan, Mar-24.
_WRITTEN_DATE = re.compile(
    rf"(?:\d{{4}}[-/.] ?\d\d?[-/.] ?\d\d?\.?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}})(?:[ T]{_TIME}Z?)?|{_TIME}"
    rf"|\d\d?[-/. ]+{_MONTH}\.?(?:[- ](?:\d\d){{1,2}})?|{_MONTH}\.?[- ]\d\d|\d\d?月\d\d?日",
    re.IGNORECASE,
)
# As they read them: also 3.1, 1-2, 3/4 and March 2024.
_DATE_PART = rf"(?:\d{{1,4}}|{_MONTH}[^\W\d]{{0,7}})"
_READ_AS_DATE = re.compile(rf"{_DATE_PART}(?:[-/.,: T]{{1,2}}{_DATE_PART}){{1,6}}(?:Z| ?[ap]m)?", re.IGNORECASE)
_LOST_LETTERS = re.compile("[?\ufffd]")
_NOT_LATIN = re.compile("[\u0370-\u1dff\u3000-\ud7ff]")
_NOT_ASCII = re.compile(r"[?\x80-\U0010ffff]+")
_DATE = "\0date"


def tidied(cell: str) -> str:
    """Without spare spaces, padding and the guard against formulas, and with its accents composed."""
    return " ".join(_GUARD.sub("", unicodedata.normalize("NFC", cell).strip().rstrip("\0")).split())


def number_in(cell: str) -> Decimal | None:
    """The value of 007, 3,10, 50% or 1.2E+17. Accountants write -3 as (3)."""
    if not (found := _NUMBER.fullmatch(cell)):
        return None
    size = Decimal(found["digits"].replace(",", ".")) / (100 if found["unit"] == "%" else 1)
    return -size if found["sign"] in ("-", "(") else size


def whole_number_in(cell: str) -> int | None:
    """The value of 12, 12.00 or 1,200."""
    if cell.isdecimal() and len(cell) < 19:
        return int(cell)
    if _GROUPED.fullmatch(cell):
        return int(re.sub(r"\D", "", cell))
    number = number_in(cell)
    return int(number) if number is not None and number == int(number) else None


def is_written_date(cell: str) -> bool:
    return _WRITTEN_DATE.fullmatch(cell) is not None


def blurs_of(text: str) -> list[str]:
    """What is left of a text if it is taken for a number or a date, or saved in an encoding that lacks its letters."""
    number = number_in(text)
    blur = _NOT_ASCII.sub("?", text) if number is None else repr(float(number))
    return [blur, _DATE] if _READ_AS_DATE.fullmatch(text) else [blur]


def damage_in(cell: str) -> str | None:
    """If a spreadsheet may have respelled this cell, one of the `blurs_of` the text that it was."""
    if is_written_date(cell):
        return _DATE
    has_lost_letters = _LOST_LETTERS.search(cell) and not _NOT_LATIN.search(cell)
    return blurs_of(cell)[0] if has_lost_letters or number_in(cell) is not None else None


def may_come_from(cell: str, text: str) -> bool:
    """Whether a spreadsheet may have made this cell of that text. It keeps only the first digits of a long number."""
    if cell.casefold() == text.casefold() in ("true", "false") or damage_in(cell) in blurs_of(text):
        return True
    written = number_in(cell)
    exact = number_in(text)
    if whole_number_in(cell) == whole_number_in(text) is not None:
        return True
    if written is None or exact is None or abs(exact) < 10**11:
        return False
    digits = min(len(written.normalize().as_tuple().digits), 15)
    return abs(written - exact) < Decimal(10) ** (written.adjusted() + 1 - digits)
