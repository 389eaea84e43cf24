"""The one place that spreads work over threads, processes or Dask. Results never depend on how many there are."""

from antmap.parallel.dask import ask_workers, dask_cluster, has_cluster, map_cluster, on_every_worker
from antmap.parallel.processes import fork_workers, map_processes
from antmap.parallel.threaded import beside, map_blocks, map_threads, threads

__all__ = [
    "ask_workers",
    "beside",
    "dask_cluster",
    "fork_workers",
    "has_cluster",
    "map_blocks",
    "map_cluster",
    "map_processes",
    "map_threads",
    "on_every_worker",
    "threads",
]
