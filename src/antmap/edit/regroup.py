"""Fitting an atlas again, from what it keeps of its pages."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from antmap.common.errors import AntmapWarning
from antmap.common.kernel import load_kernels
from antmap.common.progress import Progress
from antmap.edit.commit import commit
from antmap.naming.stored_text import StoredText
from antmap.pipeline import colony
from antmap.pipeline.describe import Changed
from antmap.pipeline.intake import check_categories, check_number_of_topics
from antmap.records.categories import Category
from antmap.records.history import Change
from antmap.records.topics import NO_SUBTOPIC, Topic, TopicKey, name_key
from antmap.sites.translations import with_translations
from antmap.store.state import State

_SAME_TOPIC = 0.5  # the share of their pages together that an old topic and its heir have in common


def regroup(old: State, topics: int | None, categories: Sequence[Category] | None, progress: Progress) -> State:
    """Without `categories`, those that the atlas has go on."""
    settings = replace(old.settings, topics=topics)
    check_number_of_topics(topics, len(old.pages))
    check_categories(categories or (), settings)
    state = old.replace(settings=settings)
    load_kernels(progress)
    if settings.paper:
        from antmap.pipeline.paper import cut_again  # see pipeline/cluster.py

        state = cut_again(state, StoredText(state))
    else:
        languages = {*state.rules.languages.found, *state.pages.language}
        pages, index = with_translations(state.pages, state.index, languages)
        state = state.replace(pages=pages, index=index)
        state = colony.group(state, StoredText(state), progress, categories=categories)
    state = state.replace(topics=_with_given_names(old, state))
    return commit(old, state, Change("regroup", {"topics": len(state.main_topics)}), Changed())


def _with_given_names(old: State, new: State) -> list[Topic]:
    """A name from the user or a language model goes to the topic or subtopic that has much the same pages, if any.

    A topic's pinned pages take the user's name with them, however much else has changed.
    """
    heirs = {topic.key: topic for topic in new.topics}
    categories = {name_key(topic.name) for topic in (*new.topics, *new.gaps) if topic.is_category}
    given = [topic for topic in old.topics if topic.is_renamed or topic.description]
    given = [topic for topic in given if topic.subtopic is not None or name_key(topic.name) not in categories]
    claims = [
        (likeness, place, key) for place, one in enumerate(given) for key, likeness in _claims(old, new, one, heirs)
    ]
    taken = {key for key, topic in heirs.items() if topic.is_renamed}
    waiting = set(range(len(given)))
    for _, place, key in sorted(claims, key=lambda claim: (not given[claim[1]].is_renamed, -claim[0], claim[1:])):
        if place in waiting and key not in taken:
            named = given[place]
            heirs[key] = replace(
                heirs[key],
                name=named.name,
                is_renamed=named.is_renamed,
                description=named.description,
                is_made_by_hand=named.is_made_by_hand and key[1] == NO_SUBTOPIC,
            )
            waiting.remove(place)
            taken.add(key)
    for named in (given[place] for place in sorted(waiting) if given[place].is_renamed):
        warnings.warn(f"the topic named {named.name!r} has no heir, so that name is gone", AntmapWarning, stacklevel=4)
    return list(heirs.values())


def _claims(old: State, new: State, named: Topic, heirs: dict[TopicKey, Topic]) -> list[tuple[TopicKey, float]]:
    """The new topics and subtopics that could take its name, each with the strength of that claim."""
    rows = old.pages.rows_in(named.key)
    topics = new.pages.topic[rows].tolist()
    shared = Counter((topic, NO_SUBTOPIC) for topic in topics)
    shared |= Counter(zip(topics, new.pages.subtopic[rows].tolist(), strict=True))
    likeness = {key: both / (len(rows) + heirs[key].pages - both) for key, both in shared.items()}
    pinned = rows[old.pages.is_pinned[rows] & new.pages.is_pinned[rows]]
    if named.is_renamed and named.subtopic is None and len(pinned):
        likeness[int(np.bincount(new.pages.topic[pinned]).argmax()), NO_SUBTOPIC] += 1
    return [(key, strength) for key, strength in likeness.items() if strength >= _SAME_TOPIC]
