"""Good manners: robots.txt (RFC 9309), a pace for each host, and tries that wait as long as they are told."""

import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime

from protego import Protego

from antmap.crawl.addresses import normalise, origin
from antmap.crawl.failures import Cause, Failure
from antmap.crawl.fetch import Answer, Fetcher, FetchError
from antmap.crawl.headers import PRODUCT, location
from antmap.sources.dates import iso_date
from antmap.sources.http import decode_body, parse_response
from antmap.sources.streams import Unreadable

REQUESTS_AT_ONCE = 2  # to one host; a browser makes six
_TRIES = 3  # enough for a passing fault, and a dead URL costs under two seconds
_BUSY_TRIES = 6  # a server that asks for patience gets more of it
_FAILING_TRIES = 2  # once the host is failing
_FAILING_URLS = 3  # in a row; so many are more than chance
_DEAD_URLS = 20  # in a row; their tries take long enough for a server to restart
_LAST_CHANCES = 5  # URLs, for each further level
_FIRST_WAIT = 0.5  # seconds, doubled on each try
_LONGEST_WAIT = 600  # seconds; a user would take a longer silence for a hang
_ROBOTS_REDIRECTS = 5  # as RFC 9309 asks
_ROBOTS_BYTES = 1 << 20  # twice the least that RFC 9309 asks to be read
_BUSY = (429, 503)  # HTTP statuses that ask the client to slow down
_PASSING = (408, 500, 502, 504)  # those of faults that may pass


class Stopped(Exception):
    """The crawl was interrupted while this request waited."""


def retry_after(value: str) -> float:
    """In seconds; the header holds either those or a date."""
    if value.isdecimal():
        return float(value)
    moment = iso_date(value)
    return (datetime.fromisoformat(moment).replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds() + 1 if moment else 0


class Host:
    """All requests to one host go through this, from any thread."""

    def __init__(self, fetcher: Fetcher, delay: float, stop: threading.Event) -> None:
        self._fetcher = fetcher
        self._delay = delay
        self._stop = stop
        self._turn = threading.Lock()
        self._next_time = 0.0
        self._refusal = ""
        self._failed_in_a_row = 0
        self._robots_lock = threading.Lock()
        self._robots: dict[str, Protego | Failure] = {}

    @property
    def is_failing(self) -> bool:
        return self._failed_in_a_row >= _FAILING_URLS

    @property
    def is_dead(self) -> bool:
        return self._failed_in_a_row >= _DEAD_URLS

    def give_another_chance(self) -> None:
        self._failed_in_a_row = _DEAD_URLS - _LAST_CHANCES

    def _tries(self, *, is_busy: bool = False) -> int:
        if self.is_failing:
            return _FAILING_TRIES
        return _BUSY_TRIES if is_busy else _TRIES

    def _wait_for_turn(self) -> None:
        with self._turn:
            while (left := self._next_time - time.monotonic()) > 0 and not self._stop.wait(left):
                pass
            if self._stop.is_set():
                raise Stopped
            self._hold_off(self._delay)

    def _hold_off(self, seconds: float) -> None:
        self._next_time = max(self._next_time, time.monotonic() + seconds)

    def _request(self, url: str, is_wanted: Callable[[str], bool]) -> Answer:
        attempt = 0
        while not self._refusal:
            attempt += 1
            self._wait_for_turn()
            wait = _FIRST_WAIT * 2 ** (attempt - 1)
            try:
                answer = self._fetcher.fetch(url, is_wanted)
            except FetchError as error:
                if not error.may_pass or attempt >= self._tries():
                    raise
            else:
                response = parse_response(answer.message)
                if response.status not in _BUSY + _PASSING:
                    return answer
                wait = max(wait, asked := retry_after(response.headers.get("retry-after", "")))
                if asked > _LONGEST_WAIT:
                    self._refusal = f"the server asked to be left alone for {asked:,.0f} seconds"
                    break
                if attempt >= self._tries(is_busy=bool(asked) or response.status == 429):
                    self._hold_off(asked)
                    raise FetchError(f"HTTP {response.status} on {attempt} tries", may_pass=True)
            self._hold_off(wait)
        raise FetchError(self._refusal)

    def robots(self, url: str) -> Protego:
        with self._robots_lock:
            if origin(url) not in self._robots:
                try:
                    self._robots[origin(url)] = self._read_robots(f"{origin(url)}/robots.txt")
                except (FetchError, Unreadable) as error:  # a file that cannot be reached forbids everything
                    failure = Failure(f"robots.txt could not be read: {error}")
                    if isinstance(error, FetchError) and error.failure.cause is Cause.REFUSED:
                        failure = error.failure
                    self._robots[origin(url)] = failure
        rules = self._robots[origin(url)]
        if isinstance(rules, Failure):
            raise FetchError(rules.reason, rules.cause)
        return rules

    def _read_robots(self, url: str) -> Protego:
        for _ in range(_ROBOTS_REDIRECTS + 1):
            message = self._request(url, lambda _: True).message
            response = parse_response(message)
            if response.status >= 500:
                raise FetchError(f"HTTP {response.status}")
            if response.status < 300:
                text = decode_body(message[response.body_start :], response.headers)[:_ROBOTS_BYTES]
                rules = Protego.parse(text.decode("utf-8-sig", "replace"))
                delay = rules.crawl_delay(PRODUCT) or 0
                if delay > _LONGEST_WAIT:
                    raise FetchError(f"it asks for {delay:,.0f} seconds between pages")
                self._delay = max(self._delay, delay)
                self._hold_off(self._delay)
                return rules
            reference = location(message, response)
            target = normalise(reference, url) if reference else None
            if not target:
                break
            url = target
        return Protego.parse("")  # a file that is not there forbids nothing

    def get(self, url: str, is_wanted: Callable[[str], bool]) -> Answer:
        if not self.robots(url).can_fetch(url, PRODUCT):
            raise FetchError("forbidden by robots.txt", Cause.OUT_OF_BOUNDS)
        try:
            answer = self._request(url, is_wanted)
        except FetchError as error:
            self._failed_in_a_row += error.may_pass
            raise
        is_fault = parse_response(answer.message).status >= 500
        self._failed_in_a_row = self._failed_in_a_row + 1 if is_fault else 0
        return answer
