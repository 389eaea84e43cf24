"""Work on a Dask cluster."""

import pickle
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from antmap.common.errors import AntmapError
from antmap.common.extras import require
from antmap.common.version import __version__
from antmap.parallel.processes import CRASHED

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_CONNECT_SECONDS = 10  # a wrong address should fail soon
_WORKER_WAIT_SECONDS = 120  # a cloud machine can take so long to start
_TASKS_A_THREAD = 4  # sent ahead, so that one slow task leaves no worker idle
_LOOK_SECONDS = 1  # between looks at the workers, while a task runs
_LOST_SCHEDULER = "the connection to the Dask scheduler was lost"
_scheduler: ContextVar[Any] = ContextVar("scheduler", default=None)
_worker: ContextVar[Any] = ContextVar("worker")  # within a task
_unpacking = threading.Lock()


@contextmanager
def dask_cluster(address: str | None) -> Iterator[None]:
    """Within this block, work for other processes goes to the workers of a Dask scheduler, if there is an address."""
    if not address:
        yield
        return
    try:
        client = require("distributed", "dask", "--scheduler").Client(
            address, timeout=_CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError) as error:
        raise AntmapError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    token = _scheduler.set(client)
    try:
        _check_workers(client)
        yield
    finally:
        _scheduler.reset(token)
        client.close()


def _check_workers(client: Any) -> None:
    # A lambda travels by value, so it runs even where antmap is missing.
    ask = lambda: __import__("antmap").__version__  # noqa: E731
    try:
        client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        versions = set(client.run(ask).values())
    except (TimeoutError, ImportError) as error:
        raise AntmapError(f"the Dask cluster needs workers that have antmap installed: {error}") from error
    if versions != {__version__}:
        raise AntmapError(f"the Dask workers have antmap {', '.join(sorted(versions))}, and this is {__version__}")


def has_cluster() -> bool:
    return _scheduler.get() is not None


def ask_workers(question: Callable[[], Outcome]) -> list[Outcome]:
    """The answer of each worker that is there now."""
    return list(_scheduler.get().run(question, on_error="ignore").values())


@contextmanager
def on_every_worker(value: Item) -> Iterator[Callable[[], Item]]:
    """Send a value to each worker once, also to those that join later. Gives a function by which a task gets it."""
    from distributed import WorkerPlugin

    class Parcel(WorkerPlugin):
        def __init__(self, pickled: bytes) -> None:
            self.pickled = pickled

    client = _scheduler.get()
    name = f"antmap-{uuid.uuid4().hex}"
    client.register_plugin(Parcel(pickle.dumps(value)), name)
    try:
        yield partial(_unpack, name)
    finally:
        with suppress(OSError, AttributeError):  # the scheduler is lost, which has been reported
            client.unregister_worker_plugin(name)


def _unpack(name: str) -> Any:
    """In a task, since the imports would keep a worker's own loop from answering the scheduler."""
    parcel = _worker.get().plugins[name]
    with _unpacking:
        if parcel.pickled:
            parcel.value = pickle.loads(parcel.pickled)
            parcel.pickled = b""
    return parcel.value


def map_cluster(
    work: Callable[[list[Item]], Outcome], batches: Iterable[list[Item]], on_lost: Callable[[Item, str], Outcome]
) -> Iterator[Outcome]:
    """As `map_processes`, on Dask, which runs again what a worker held when it died."""
    from distributed import KilledWorker

    client = _scheduler.get()

    def submit(batch: list[Item]) -> tuple[list[Item], Any]:
        # As a closure the batch is opaque to Dask, which would otherwise walk through it looking for tasks.
        return batch, client.submit(lambda: _run_task(work, batch), pure=False)

    waiting = map(submit, batches)
    pending: deque[tuple[list[Item], Any]] = deque()
    absence = _Absence()
    while True:
        # Workers come and go, so the window follows them, and is open even while there is none.
        threads = _threads(client)
        absence.check(threads)
        pending.extend(islice(waiting, max(_TASKS_A_THREAD * max(threads, 1) - len(pending), 0)))
        if not pending:
            return
        batch, future = pending[0]
        try:
            future.exception(timeout=_LOOK_SECONDS)
        except TimeoutError:
            continue
        except CancelledError as error:
            raise AntmapError(_LOST_SCHEDULER) from error
        pending.popleft()
        try:
            yield future.result()
        except KilledWorker:
            if len(batch) == 1:
                yield on_lost(batch[0], CRASHED)
            else:
                pending.extendleft(submit([item]) for item in reversed(batch))


def _run_task(work: Callable[[list[Item]], Outcome], batch: list[Item]) -> Outcome:
    """In a thread that Dask's profiler does not sample.

    It holds on to the frames that it sees. An HTML tree that it is the last to let go of is never freed, since only
    the thread that parsed one may do that.
    """
    from distributed import get_worker

    with ThreadPoolExecutor(1, initializer=_worker.set, initargs=(get_worker(),)) as pool:
        return pool.submit(work, batch).result()


def _threads(client: Any) -> int:
    try:
        return sum(client.nthreads().values())
    except (OSError, AttributeError) as error:  # a client that has given up reconnecting has no scheduler to ask
        raise AntmapError(_LOST_SCHEDULER) from error


class _Absence:
    """Ends the wait for a cluster that has had no worker for long."""

    def __init__(self) -> None:
        self._last_seen = time.monotonic()

    def check(self, threads: int) -> None:
        if threads:
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > _WORKER_WAIT_SECONDS:
            raise AntmapError(f"the Dask cluster has had no worker for {_WORKER_WAIT_SECONDS} seconds")
