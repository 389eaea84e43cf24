"""Why a URL gave no page."""

from dataclasses import dataclass
from enum import Enum, auto


class Cause(Enum):
    GONE = auto()  # the server said that there is no such page
    OUT_OF_BOUNDS = auto()  # robots.txt forbids it, or it is on another site
    BAD_REDIRECT = auto()
    REFUSED = auto()  # by the guard on private addresses, or for want of a usable proxy
    GIVEN_UP = auto()  # it was not asked for, as its host kept failing
    ERROR = auto()  # any other answer, or none; the page may well be there


@dataclass(frozen=True)
class Failure:
    reason: str  # for the user
    cause: Cause = Cause.ERROR

    @property
    def may_hide_a_page(self) -> bool:
        return self.cause in (Cause.ERROR, Cause.REFUSED, Cause.GIVEN_UP)


def http_failure(status: int) -> Failure:
    return Failure(f"HTTP {status}", Cause.GONE if status in (404, 410) else Cause.ERROR)
