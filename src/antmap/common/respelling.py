"""What spreadsheets make of a cell's text when they open and save a CSV file."""

import re
from decimal import Decimal

_GUARD = re.compile(r"^'+(?=\s*[=+@-]|\s)")  # the apostrophe that keeps a cell from running as a formula
_NUMBER = re.compile(r"[-+]?(?:\d{1,40}(?:[.,]\d{1,40})?|[.,]\d{1,40})(?:e[-+]?\d{1,3})?", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}(?:[.,'’\s]\d{3})+")
_MONTH = r"[^\W\d]{3,9}\.?"
_TIME = r"\d{1,2}(?::\d\d){1,2}(?: ?[ap]m)?"
# As spreadsheets write them: 2024-03-01, 01.03.24, 1-Mar, 03. Jan, Mar-24, 10:30:00.
_WRITTEN_DATE = re.compile(
    rf"(?:\d{{4}}[-/.] ?\d\d?[-/.] ?\d\d?\.?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}})(?:[ T]{_TIME})?|{_TIME}"
    rf"|\d\d?(?:[-/]|\. ?)(?:[^\W\d]{{3}}|janv|févr|mars|sept)\.?(?:-\d\d)?|[^\W\d]{{3}}-\d\d|\d\d?月\d\d?日",
    re.IGNORECASE,
)
# As they read them: also 3.1, 1-2, 3/4 and March 2024.
_READ_AS_DATE = re.compile(
    rf"(?:\d{{1,4}}|{_MONTH})(?:[-/.,: T]+\d{{1,4}}|[-/., ]+{_MONTH}){{1,5}}(?<=\d)|\d\d?[-/. ]+{_MONTH}", re.IGNORECASE
)
_LOST_LETTERS = re.compile("[?\ufffd]")
_NOT_LATIN = re.compile("[\u0370-\u1dff\u3000-\ud7ff]")
_NOT_ASCII = re.compile(r"[?\x80-\U0010ffff]+")
_DATE = "\0date"


def tidied(cell: str) -> str:
    """Without spare spaces, and without the guard against formulas."""
    return " ".join(_GUARD.sub("", cell.strip()).split())


def number_in(cell: str) -> Decimal | None:
    """The value of 007, 3,10 or 1.2E+17."""
    return Decimal(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def whole_number_in(cell: str) -> int | None:
    """The value of 12, 12.00 or 1,200."""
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
    if exact is not None and whole_number_in(cell) == exact:
        return True
    if written is None or exact is None or abs(exact) < 10**11:
        return False
    digits = min(len(written.normalize().as_tuple().digits), 15)
    return abs(written - exact) < Decimal(10) ** (written.adjusted() + 1 - digits)
