"""What the user has decided before topics are sought: categories, and pages that were placed by hand."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Bools, Ints
from antmap.common.errors import AntmapWarning, UsageError
from antmap.common.wording import counted, first_few
from antmap.records.categories import Category
from antmap.records.topics import Topic, name_key
from antmap.store.state import State


@dataclass(frozen=True)
class Constraints:
    """A page's home is its category, or else its old topic, under a number after those of the categories."""

    categories: list[Topic]  # numbered from 0
    homes: Ints  # for each page
    is_held: Bools  # it is pinned to its home, or is a copy or translation of a page that is
    made: list[int]  # the homes that the user made, or that consist mostly of pages which were placed by hand
    named: list[int]  # the homes to which the user gave a name


def constrain(state: State, categories: Sequence[Category] | None) -> tuple[State, Constraints | None]:
    """Also pins the examples. Without `categories`, those that the atlas has go on."""
    if categories is None:
        own = sorted((topic for topic in (*state.topics, *state.gaps) if topic.is_category), key=lambda one: one.key)
        categories = [Category(topic.name, topic.description) for topic in own]
    if not categories and not state.pages.is_pinned.any():
        return state, None
    numbers = {name_key(category.name): number for number, category in enumerate(categories)}
    homes = len(categories) + state.pages.topic
    is_pinned = state.pages.is_pinned.copy()
    for topic in state.main_topics:
        rows = state.pages.rows_in(topic.key)
        if name_key(topic.name) in numbers:
            homes[rows] = numbers[name_key(topic.name)]
        elif topic.is_category and categories and is_pinned[rows].any():
            pages = counted(int(is_pinned[rows].sum()), "page")
            message = f"{topic.name!r} is no category any more, so the {pages} that you put there may go elsewhere"
            warnings.warn(message, AntmapWarning, stacklevel=5)
            is_pinned[rows] = False
    for row, category in _examples(state, categories).items():
        homes[row] = category
        is_pinned[row] = True

    # Copies and translations go with the first of them that is pinned, unless they are pinned elsewhere.
    originals = state.index.originals
    pinned = np.flatnonzero(is_pinned)[::-1]
    of_family = np.full(len(homes), -1)
    of_family[originals[pinned]] = homes[pinned]
    is_held = of_family[originals] >= 0
    homes = np.where(is_held & ~is_pinned, of_family[originals], homes)
    index = state.index.with_families_parted(np.where(is_held, homes + 1, 0))

    made = np.flatnonzero(2 * np.bincount(homes, is_pinned) > np.bincount(homes)).tolist()
    made += [len(categories) + topic.topic for topic in state.main_topics if topic.is_made_by_hand]
    records = [
        Topic(number, name=category.name, description=category.description).as_gap()
        for number, category in enumerate(categories)
    ]
    constraints = Constraints(
        categories=records,
        homes=homes,
        is_held=is_held,
        made=[home for home in made if home >= len(categories)],
        named=[len(categories) + topic.topic for topic in state.main_topics if topic.is_renamed],
    )
    return state.replace(pages=state.pages.replace(is_pinned=is_pinned), index=index), constraints


def _examples(state: State, categories: Sequence[Category]) -> dict[int, int]:
    """The category of each page that is an example."""
    if not any(category.examples for category in categories):
        return {}
    pages = state.pages
    rows = {urls.loose(url): row for row, url in enumerate(pages.url) if url} | {
        id: row for row, id in enumerate(pages.id)
    }
    skipped = {skip.id: skip.reason for skip in state.skipped}
    found: dict[int, int] = {}
    unknown = []
    for number, category in enumerate(categories):
        for example in category.examples:
            for id in [example] if example in rows or urls.is_web(example) else _pieces(example):
                row = rows.get(id, rows.get(urls.loose(id)) if urls.is_web(id) else None)
                if row is None and id in skipped:
                    message = f"the example {id!r} of {category.name!r} was skipped: {skipped[id]}"
                    warnings.warn(message, AntmapWarning, stacklevel=6)
                elif row is None:
                    unknown.append(repr(urls.public(id)))
                elif found.setdefault(row, number) != number:
                    raise UsageError(
                        f"{id!r} is an example of both {categories[found[row]].name!r} and {category.name!r}"
                    )
    if unknown:
        raise UsageError(f"no page has the id of these examples: {first_few(unknown)}; ids look like {pages.id[0]!r}")
    return found


def _pieces(examples: str) -> list[str]:
    """Ids that were joined without a space."""
    return [id.strip() for id in examples.split(";") if id.strip()]
