"""Work in other processes, where a crash or a hang costs one item."""

import atexit
import faulthandler
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import Any, Generic, TypeVar

from antmap.common import limits
from antmap.common.errors import AntmapError
from antmap.parallel.threaded import usable_cores

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

WORKER_SECONDS = 30  # a hundred times what a batch takes
_IDLE_SECONDS = 60  # after which a spare worker ends, until its pool is used again
CRASHED = "reading it crashed the parser or used up the memory"
_BATCHES_AHEAD = 32  # 64 MB, which keeps the workers busy while this process loads its kernels
_NICENESS = 3  # all results pass through the parent, which should have a core to itself
_WORKER_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

_spare_pools: dict[int, list[Any]] = defaultdict(list)  # by process, since a forked child cannot use its parent's
_forked_pools: dict[int, Any] = {}  # by their number of workers


def map_processes(
    work: Callable[[list[Item]], Outcome],
    batches: Iterable[list[Item]],
    *,
    jobs: int | None,
    on_lost: Callable[[Item, str], Outcome],
    meanwhile: Callable[[], object] = lambda: None,
    keep_worker: bool = False,
) -> Iterator[Outcome]:
    """`work` on each batch in worker processes, in order, with only a few batches in memory.

    A batch that crashes or hangs its worker is run again an item at a time, and an item that does so alone is
    given to `on_lost` with the reason. `meanwhile` runs once in this process, when the workers have enough to do.
    With `keep_worker` there is one, which stays for the next such call: starting it takes far longer than a page.
    """
    if multiprocessing.current_process().daemon:  # such a process may not start others
        yield from map(work, batches)
        return
    workers = _Workers(work, 1 if keep_worker else usable_cores(jobs), on_lost, keep_worker)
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


def fork_workers(jobs: int | None) -> None:
    """Start the workers of the next `map_processes` as copies of this process, which saves them all their imports.

    That is safe only while it has no other thread and holds no lock, so only the command does it, as it starts.
    """
    if sys.platform == "linux" and threading.active_count() == 1:
        from loky import ProcessPoolExecutor

        count = usable_cores(jobs)
        pool = ProcessPoolExecutor(count, context=multiprocessing.get_context("fork"), initializer=_prepare_worker)
        gc.freeze()  # or each would go through all that it inherits, and so copy it
        pool.submit(int)  # the first task starts them all
        _forked_pools[count] = pool


def _take_spare_pool() -> Any:
    try:
        return _spare_pools[os.getpid()].pop()
    except IndexError:
        return None


@atexit.register
def _stop_spare_pools() -> None:
    while pool := _take_spare_pool():
        pool.shutdown()
    while _forked_pools:
        _forked_pools.popitem()[1].shutdown()


def _end_with(parent: int) -> None:
    """The worker of a killed command would otherwise hold its output open until it had been idle long enough."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _prepare_worker() -> None:
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    faulthandler.disable()
    if sys.platform == "linux":
        import resource

        os.nice(_NICENESS)
        # A few kilobytes of misnested tags can make a parser build gigabytes of elements.
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > limits.WORKER_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (limits.WORKER_BYTES, hard))


class _Workers(Generic[Item, Outcome]):
    """A pool of processes that outlives the crash of any of them."""

    def __init__(
        self, work: Callable[[list[Item]], Outcome], count: int, on_lost: Callable[[Item, str], Outcome], is_kept: bool
    ) -> None:
        self.count = count
        self._is_kept = is_kept
        self.pending: deque[tuple[list[Item], Future[Outcome]]] = deque()
        self._work = work
        self._on_lost = on_lost
        self._pool = (_take_spare_pool() if is_kept else None) or _forked_pools.pop(count, None) or self._start()

    def _start(self) -> Any:
        # loky's workers do not import the user's script, so it needs no __main__ guard.
        from loky import ProcessPoolExecutor
        from loky.backend import get_context

        return ProcessPoolExecutor(
            self.count,
            timeout=_IDLE_SECONDS if self._is_kept else None,
            context=get_context("loky"),
            initializer=_prepare_worker,
            env=_WORKER_ENVIRONMENT,
        )

    def stop(self) -> None:
        if self._is_kept and not self.pending:
            _spare_pools[os.getpid()].append(self._pool)
        else:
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
            reason = CRASHED
        self._restart()
        return self._on_lost(item, reason)
