"""Cutting an atlas again, from what it keeps of its pages."""

import warnings
from collections import Counter
from dataclasses import replace

import numpy as np

from antmap.errors import AntmapWarning, UsageError
from antmap.partition.kmeans import kmeans
from antmap.progress import Progress
from antmap.recipes.colony import NO_STRUCTURE, group
from antmap.recipes.describe import stored_terms
from antmap.result import Result
from antmap.tally import tally

_SAME_TOPIC = 0.5  # the share of their pages together that an old topic and its heir have in common


def regroup(old: Result, topics: int | None, progress: Progress) -> Result:
    if topics and topics > len(old.pages):
        raise UsageError(f"cannot make {topics:,} topics of {len(old.pages):,} pages")
    new = old.copy()
    new.settings = replace(old.settings, topics=topics)
    new.notes = [note for note in old.notes if note != NO_STRUCTURE]
    progress("Weighing words", 0, None)
    if paper := new.settings.paper:
        from antmap.partition.heaps import count_heaps
        from antmap.recipes.paper import describe_cut

        cells, random = np.array([(page.x, page.y) for page in new.pages]), np.random.default_rng(new.settings.seed)
        labels = kmeans(cells, topics or count_heaps(cells, paper.heap_size), random, paper.kmeans_starts, 300)
        describe_cut(new, cells, labels, stored_terms(new))
    else:
        group(new, stored_terms(new), progress)
    _pass_on_names(old, new)
    new.changes = [*old.changes, f"regrouped into {len(new.main_topics)} topics"]
    return new


def _pass_on_names(old: Result, new: Result) -> None:
    """A name that the user gave goes to the topic or subtopic that has much the same pages, if there is one."""
    heirs = {(topic.topic, topic.subtopic): topic for topic in new.topics}
    for named in (topic for topic in old.topics if topic.is_renamed):
        pairs = zip(old.pages, new.pages, strict=True)
        pages = [now for was, now in pairs if was.topic == named.topic and named.subtopic in (None, was.subtopic)]
        shared = Counter((page.topic, None) for page in pages) | Counter((page.topic, page.subtopic) for page in pages)
        likeness = {
            key: both / (len(pages) + heirs[key].pages - both)
            for key, both in shared.items()
            if not heirs[key].is_renamed
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best and likeness[best] >= _SAME_TOPIC:
            heirs[best].name, heirs[best].is_renamed = named.name, True
        else:
            warnings.warn(
                f"the topic named {named.name!r} has no heir, so that name is gone", AntmapWarning, stacklevel=4
            )
    tally(new)
