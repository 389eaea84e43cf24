"""How firmly each page belongs to its topic."""

import numpy as np

from antmap.arrays import Floats, Ints

_CLEAR_LEAD = 0.2  # about that of a typical page in a clean topic, which then gets 0.76


def confidence(fit: Floats, margin: Floats, labels: Ints, neighbours: Ints, all_labels: Ints | None = None) -> Floats:
    """From 0 to 1: the page's lead over the next best topic, and the share of its neighbours that are in its own.

    `neighbours` are rows of `all_labels`, which are `labels` unless only some pages are judged.
    """
    company = ((labels if all_labels is None else all_labels)[neighbours] == labels[:, None]).mean(axis=1)
    lead = np.maximum(margin, 0) / np.sqrt(np.maximum(fit, 1e-6))
    firmness: Floats = np.tanh(lead * (0.25 + 0.75 * company) / _CLEAR_LEAD)
    return firmness
