"""The records of the paper's experiment."""

import statistics
from dataclasses import dataclass, field

from antmap.common.arrays import Ints


@dataclass(frozen=True)
class Run:
    f: float
    nmi: float
    heaps: int | None = None
    cells: Ints | None = None


@dataclass
class Trial:
    """One setting, run with several seeds."""

    table: str  # "dimensions", or what is compared
    setting: str
    distance: str
    runs: list[Run] = field(default_factory=list)

    @property
    def f(self) -> float:
        return statistics.fmean(run.f for run in self.runs)

    @property
    def spread(self) -> float:
        """The standard deviation of F between runs."""
        return statistics.stdev(run.f for run in self.runs) if len(self.runs) > 1 else 0.0

    @property
    def nmi(self) -> float:
        return statistics.fmean(run.nmi for run in self.runs)

    @property
    def heaps(self) -> float | None:
        counts = [run.heaps for run in self.runs if run.heaps is not None]
        return statistics.fmean(counts) if counts else None


@dataclass(frozen=True)
class Experiment:
    trials: list[Trial]
    labels: list[str]  # for each page; "" if it has none
    terms: int
    main_dimensions: str  # at which the grids are drawn and the comparisons are made
    notes: list[str]
