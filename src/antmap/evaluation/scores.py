"""The paper's measures, and two that do not reward lumping everything together."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from antmap.common.arrays import Floats, Ints, crosstab, factorise
from antmap.partition.agreement import adjusted_rand


@dataclass(frozen=True)
class ClassScore:
    """One class against the topic that fits it best."""

    label: str
    pages: int
    topic: int
    precision: float
    recall: float
    f: float


@dataclass(frozen=True)
class Evaluation:
    """Overall figures are means over the classes, weighted by their pages."""

    f: float
    precision: float
    recall: float
    nmi: float
    ari: float
    classes: list[ClassScore]
    topics: list[int]
    confusion: list[list[int]]  # a row for each of `classes`, a column for each of `topics`
    unlabelled_pages: list[str] = field(default_factory=list)  # ids; these two are left out of the figures
    unmatched_labels: list[str] = field(default_factory=list)


def precisions(confusion: Ints) -> Floats:
    """Equation 11, for every class (row) and cluster (column)."""
    shares: Floats = confusion / np.maximum(confusion.sum(axis=0), 1)
    return shares


def recalls(confusion: Ints) -> Floats:
    """Equation 12."""
    shares: Floats = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1)
    return shares


def f_measures(confusion: Ints) -> Floats:
    """Equation 13; 0 where a class and a cluster share no page."""
    precision = precisions(confusion)
    recall = recalls(confusion)
    return 2 * precision * recall / np.where(confusion, precision + recall, 1)


def overall_f(confusion: Ints) -> float:
    """Equation 14."""
    return float(np.average(f_measures(confusion).max(axis=1), weights=confusion.sum(axis=1)))


def normalised_mutual_information(confusion: Ints) -> float:
    """Mutual information over the mean of the two entropies."""

    def entropy(counts: Ints) -> float:
        shares = counts[counts > 0] / counts.sum()
        return float(-shares @ np.log(shares))

    both = entropy(confusion.sum(axis=0)) + entropy(confusion.sum(axis=1))
    return max(2 * (both - entropy(confusion)) / both, 0.0) if both else 1.0


def score(labels: Sequence[str], topics: Sequence[int] | Ints) -> Evaluation:
    names, truth = factorise(labels)
    numbers, found = np.unique(topics, return_inverse=True)
    confusion = crosstab(truth, found)
    sizes = confusion.sum(axis=1)
    best = f_measures(confusion).argmax(axis=1)
    precision, recall, f = (
        measure(confusion)[np.arange(len(names)), best] for measure in (precisions, recalls, f_measures)
    )
    columns = names, *(column.tolist() for column in (sizes, numbers[best], precision, recall, f))
    return Evaluation(
        f=overall_f(confusion),
        precision=float(np.average(precision, weights=sizes)),
        recall=float(np.average(recall, weights=sizes)),
        nmi=normalised_mutual_information(confusion),
        ari=adjusted_rand(truth, found),
        classes=[ClassScore(*row) for row in zip(*columns, strict=True)],
        topics=numbers.tolist(),
        confusion=confusion.tolist(),
    )
