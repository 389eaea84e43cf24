"""The one place that spreads work over threads and processes. Results never depend on how many there are."""

import multiprocessing
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

from antmap.errors import AntmapError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

WORKER_SECONDS = 30
_BATCHES_AHEAD = 32
_WORKER_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

# A pool's threads see the default, so nested maps run in the thread that calls them.
_threads = ContextVar("threads", default=1)


def usable_cores(jobs: int | None) -> int:
    """`jobs`, or by default the cores that this process may use, within a container's limit."""
    import loky

    return jobs or int(loky.cpu_count())


class _SerialBlas:
    """Holds BLAS to one thread for as long as any run is under way. Its threads change the low bits of results."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs = 0

    def __enter__(self) -> None:
        from threadpoolctl import threadpool_limits

        with self._lock:
            if not self._runs:
                self._limits = threadpool_limits(1, user_api="blas")
            self._runs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                self._limits.restore_original_limits()


_serial_blas = _SerialBlas()


@contextmanager
def threads(jobs: int | None) -> Iterator[None]:
    """Within this block, `map_threads` uses `jobs` threads and nothing else starts any."""
    token = _threads.set(usable_cores(jobs))
    try:
        with _serial_blas:
            yield
    finally:
        _threads.reset(token)


def map_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item], on_done: Callable[[int, int], None] | None = None
) -> list[Outcome]:
    """`work` on each item, in order. It runs side by side only while `work` releases the GIL."""
    listed = list(items)
    outcomes = []
    with ThreadPoolExecutor(_threads.get()) as pool:
        for outcome in pool.map(work, listed) if min(_threads.get(), len(listed)) > 1 else map(work, listed):
            outcomes.append(outcome)
            if on_done:
                on_done(len(outcomes), len(listed))
    return outcomes


@contextmanager
def beside(work: Callable[[], Outcome]) -> Iterator[Callable[[], Outcome]]:
    """Start `work` on another thread, if there is one to spare. Gives a function that waits for its outcome."""
    if _threads.get() == 1:
        yield work
        return
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(work).result


def map_blocks(work: Callable[[slice], Outcome], rows: int, block: int = 1024) -> list[Outcome]:
    """`work` on each slice of `block` rows. The slices are the same for any number of threads."""
    return map_threads(work, [slice(start, min(start + block, rows)) for start in range(0, rows, block)])


def map_processes(
    work: Callable[[list[Item]], Outcome],
    batches: Iterable[list[Item]],
    *,
    jobs: int | None,
    on_lost: Callable[[Item, str], Outcome],
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[Outcome]:
    """`work` on each batch in worker processes, in order, with only a few batches in memory.

    A batch that crashes or hangs its worker is run again an item at a time, and an item that does so alone is
    given to `on_lost` with the reason. `meanwhile` runs once in this process, when the workers have enough to do.
    """
    if multiprocessing.current_process().daemon:  # such a process may not start others
        yield from map(work, batches)
        return
    workers = _Workers(work, usable_cores(jobs), on_lost)
    ahead = max(_BATCHES_AHEAD, 2 * workers.count)
    waiting = iter(batches)
    try:
        for batch in waiting:
            workers.submit(batch)
            if len(workers.pending) >= ahead:
                break
        meanwhile()
        for batch in waiting:
            workers.submit(batch)
            yield from workers.collect_oldest()
        while workers.pending:
            yield from workers.collect_oldest()
    finally:
        workers.stop()


def _leave_interrupts_to_parent() -> None:
    import faulthandler
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.disable()


class _Workers(Generic[Item, Outcome]):
    """A pool of processes that outlives the crash of any of them."""

    def __init__(
        self, work: Callable[[list[Item]], Outcome], count: int, on_lost: Callable[[Item, str], Outcome]
    ) -> None:
        self.count = count
        self.pending: deque[tuple[list[Item], Future[Outcome]]] = deque()
        self._work = work
        self._on_lost = on_lost
        self._pool = self._start()

    def _start(self) -> Any:
        # loky's workers do not import the user's script, so it needs no __main__ guard.
        from loky import ProcessPoolExecutor
        from loky.backend import get_context

        return ProcessPoolExecutor(
            self.count, context=get_context("loky"), initializer=_leave_interrupts_to_parent, env=_WORKER_ENVIRONMENT
        )

    def stop(self) -> None:
        self._pool.shutdown(wait=bool(self.pending), kill_workers=bool(self.pending))

    def _restart(self) -> None:
        self._pool.shutdown(kill_workers=True)
        self._pool = self._start()
        try:
            self._pool.submit(self._work, []).result()
        except BrokenExecutor as error:
            raise AntmapError("worker processes fail before they read a page; is there memory for them?") from error

    def submit(self, batch: list[Item]) -> None:
        try:
            future = self._pool.submit(self._work, batch)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        self.pending.append((batch, future))

    def collect_oldest(self) -> Iterator[Outcome]:
        batch, future = self.pending[0]
        try:
            outcome = future.result(WORKER_SECONDS)
        except (BrokenExecutor, TimeoutError, MemoryError):
            self._restart()
            yield from map(self._run_alone, batch)
            self.pending.popleft()
            for _ in range(len(self.pending)):
                self.submit(self.pending.popleft()[0])
        else:
            self.pending.popleft()
            yield outcome

    def _run_alone(self, item: Item) -> Outcome:
        future: Future[Outcome] = self._pool.submit(self._work, [item])
        try:
            return future.result(WORKER_SECONDS)
        except TimeoutError:
            reason = f"reading it took longer than the limit of {WORKER_SECONDS} seconds"
        except (BrokenExecutor, MemoryError):
            reason = "reading it crashed the parser or used up the memory"
        self._restart()
        return self._on_lost(item, reason)
