"""Fitting an atlas again, from what it keeps of its pages."""

import warnings
from collections import Counter
from dataclasses import replace

import numpy as np

from antmap.common.errors import AntmapWarning
from antmap.common.kernel import load_kernels
from antmap.common.progress import Progress
from antmap.edit.commit import commit
from antmap.naming.stored_text import StoredText
from antmap.pipeline import colony
from antmap.pipeline.describe import Changed
from antmap.pipeline.start import check_number_of_topics
from antmap.records.history import Change
from antmap.records.topics import NO_SUBTOPIC, Topic
from antmap.sites.translations import with_translations
from antmap.store.state import State

_SAME_TOPIC = 0.5  # the share of their pages together that an old topic and its heir have in common


def regroup(old: State, topics: int | None, progress: Progress) -> State:
    settings = replace(old.settings, topics=topics)
    check_number_of_topics(topics, len(old.pages))
    state = old.replace(settings=settings)
    load_kernels(progress)
    progress("Weighing words", 0, None)
    if settings.paper:
        from antmap.pipeline.paper import cut_grid, with_cut  # see `cluster_pile`

        labels = cut_grid(state.pages.cells, topics, settings.paper, np.random.default_rng(settings.seed))
        state = with_cut(state, labels, StoredText(state))
    else:
        pages, index = with_translations(
            state.pages, state.index, {*state.rules.languages.found, *state.pages.language}
        )
        state = state.replace(pages=pages, index=index)
        state = colony.group(state, StoredText(state), progress)
    state = state.replace(topics=_with_given_names(old, state))
    return commit(old, state, Change("regroup", {"topics": len(state.main_topics)}), Changed())


def _with_given_names(old: State, new: State) -> list[Topic]:
    """A name that the user gave goes to the topic or subtopic that has much the same pages, if there is one."""
    heirs = {topic.key: topic for topic in new.topics}
    for named in (topic for topic in old.topics if topic.is_renamed):
        is_its = old.pages.topic == named.topic
        if named.subtopic is not None:
            is_its &= old.pages.subtopic == named.subtopic
        topics = new.pages.topic[is_its].tolist()
        shared = Counter((topic, NO_SUBTOPIC) for topic in topics)
        shared |= Counter(zip(topics, new.pages.subtopic[is_its].tolist(), strict=True))
        likeness = {
            key: both / (len(topics) + heirs[key].pages - both)
            for key, both in shared.items()
            if not heirs[key].is_renamed
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best and likeness[best] >= _SAME_TOPIC:
            heirs[best] = replace(heirs[best], name=named.name, is_renamed=True)
        else:
            message = f"the topic named {named.name!r} has no heir, so that name is gone"
            warnings.warn(message, AntmapWarning, stacklevel=4)
    return list(heirs.values())
