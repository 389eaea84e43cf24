"""The last step of clustering and of every edit: confidence, flags, words, similar pages, names and counts."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from antmap.audit.flags import LinkEvidence, Verdicts, flag_copies, inherit, judge
from antmap.audit.links import suggest_links
from antmap.audit.orphans import edges_with_redirects, find_orphans
from antmap.common.arrays import Bools, Floats, Ints, distinct, in_batches, objects, unit_rows
from antmap.common.memory import release_memory
from antmap.model.fitting import leaves_of
from antmap.model.lessons import with_lessons
from antmap.model.model import PAGES_AT_ONCE, Model, Rows
from antmap.naming.keywords import is_nameable
from antmap.naming.names import Namer
from antmap.naming.reasons import reasons
from antmap.naming.stored_text import StoredText
from antmap.naming.topics import name_topics
from antmap.parallel import map_threads
from antmap.pipeline.tally import tally
from antmap.records.pages import Pages
from antmap.records.topics import Topic, TopicKey
from antmap.sites.groups import find_isolated
from antmap.store.state import State
from antmap.text.terms import Terms
from antmap.vectors.neighbours import nearest_others
from antmap.vectors.term_rows import TermRows

SIMILAR_PAGES = 5  # as many as the map's panel shows


def _none() -> Ints:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, kw_only=True)
class Changed:
    """What has changed in a state. All else keeps its values."""

    new_pages: Ints = field(default_factory=_none)
    moved_pages: Ints = field(default_factory=_none)  # their topic, or that topic's centre, is not what it was
    topics: Collection[TopicKey] = ()  # to be named; they need not have a record yet
    same_names: Collection[TopicKey] = ()  # those of them that get only new keywords
    has_lost_pages: bool = False


@dataclass(frozen=True)
class AtHand:
    """What clustering has worked out already, and edits work out as needed."""

    fitted: Ints  # the pages of the rows
    rows: Rows
    neighbours: Ints  # for every page, the nearest first
    text_of: Callable[[Ints], Terms]


def describe(state: State, changed: Changed, at_hand: AtHand | None = None) -> State:
    """Bring all that follows from the pages' topics up to date. With `at_hand`, every page must be new."""
    has_other_pages = len(changed.new_pages) > 0 or changed.has_lost_pages
    if not (has_other_pages or len(changed.moved_pages) or changed.topics):
        return state
    assert state.model is not None
    model = with_lessons(_without_empty_leaves(state.model, state.pages), state.pages, state.index)
    describer = _Describer(state, model, at_hand)
    pages, fit = describer.judged(distinct(np.concatenate([changed.new_pages, changed.moved_pages])), changed.topics)
    pages = flag_copies(pages, state.index, changed.new_pages)
    edges = edges_with_redirects(state)
    if has_other_pages:
        pages = describer.with_similar(pages, changed.new_pages).replace(
            links_in=np.bincount(edges.targets, minlength=len(pages)),
            links_out=np.bincount(edges.origins, minlength=len(pages)),
        )
        state = state.replace(link_suggestions=suggest_links(pages, state.index, describer.term_rows))
    release_memory(len(changed.new_pages))
    topics = tally(describer.named(changed, fit), pages, edges, find_orphans(state, edges))
    leftovers = state.leftovers if state.leftovers in model.centres.numbers.tolist() else None
    listings = state.listings if state.listings in model.centres.numbers.tolist() else None
    return state.replace(pages=pages, topics=topics, model=model, leftovers=leftovers, listings=listings)


def _without_empty_leaves(model: Model, pages: Pages) -> Model:
    filled = set(map(tuple, leaves_of(pages)[0].tolist()))
    is_filled = np.array([key in filled for key in model.centres.leaf_keys])
    return model if is_filled.all() else model.replace(centres=model.centres.only(is_filled))


class _Describer:
    """Works on the originals. Copies and translations take the values of theirs."""

    def __init__(self, state: State, model: Model, at_hand: AtHand | None) -> None:
        self._state = state
        self._model = model
        self._at_hand = at_hand
        self._originals = state.index.leaders
        self._row_of = state.index.leader_places
        _, self._labels = np.unique(state.pages.topic[self._originals], return_inverse=True)

    @cached_property
    def term_rows(self) -> TermRows:
        """Weighed on the atlas as it is now, since a name may need words that the model never saw."""
        return TermRows(self._state.index.counts_of, self._originals)

    @cached_property
    def _is_nameable(self) -> Bools:
        state = self._state

        def work_out() -> Bools:
            sample = state.index.replace(counts=self.term_rows.sampled_counts)
            return is_nameable(sample, state.pages.language[self.term_rows.sample], state.rules.stop_words)

        return state.index.remembered("is_nameable", work_out)

    def judged(self, changed: Ints, topics: Collection[TopicKey]) -> tuple[Pages, Floats]:
        """The pages with the changed ones judged; and the fit of those originals, and of all in these topics."""
        pages = self._state.pages
        index = self._state.index
        is_changed = np.isin(self._originals, changed)
        is_described = is_changed.copy()
        for key in () if is_changed.all() else topics:
            is_described[self._row_of[pages.rows_in(key)]] = True
        needed = np.flatnonzero(is_described)
        fit = np.zeros(len(self._originals))
        is_at_hand = np.isin(self._originals[needed], self._at_hand.fitted if self._at_hand else [])
        others = needed[~is_at_hand]
        batches: list[tuple[Ints, Rows | None]]
        batches = [(some, None) for some in in_batches(others, PAGES_AT_ONCE)]
        if self._at_hand:
            batches.append((needed[is_at_hand], self._at_hand.rows))
        if batches:
            verdicts, fits = zip(*map_threads(self._judge, batches), strict=True)
            judged = np.concatenate([some for some, _ in batches])
            fit[judged] = np.concatenate(fits)
            kept = is_changed[judged]
            values = {
                name: np.concatenate([getattr(one, name) for one in verdicts])[kept] for name in vars(verdicts[0])
            }
            pages = pages.with_values(self._originals[judged[kept]], **values)
        release_memory(len(needed))
        if len(changed):
            copies = changed[index.originals[changed] != changed]
            inherited = inherit(self._model, pages.take(copies), pages.take(index.originals[copies]))
            words = reasons(self.term_rows, self._labels, self._row_of[changed], index.spellings, self._is_nameable)
            pages = pages.with_values(copies, **vars(inherited)).with_values(changed, words=objects(words))
        return pages, fit

    def _judge(self, batch: tuple[Ints, Rows | None]) -> tuple[Verdicts, Floats]:
        state = self._state
        chosen = self._originals[batch[0]]
        rows = batch[1] or self._model.transform(state.pages, state.index, chosen)
        is_fitted = state.index.is_fitted[chosen]
        # Links count only where the atlas was made with them, so that any other page is judged as it would be alone.
        has_links = np.ones(len(chosen), bool) if self._at_hand else is_fitted
        by_links = None
        if has_links.any():
            found = self._link_evidence
            by_links = LinkEvidence(
                np.where(has_links, found.sections[chosen], -1), has_links & found.is_isolated[chosen]
            )
        return judge(self._model, rows, state.pages.take(chosen), is_fitted, state.leftovers, by_links)

    @cached_property
    def _link_evidence(self) -> LinkEvidence:
        """For every page."""
        pages = self._state.pages
        index = self._state.index
        sections = self._model.sections
        by_links = (
            sections.by_links(pages, sections.of(pages), index.edges) if sections.names else np.full(len(pages), -1)
        )
        return LinkEvidence(by_links, find_isolated(index))

    def with_similar(self, pages: Pages, new: Ints) -> Pages:
        """Similar pages for the new pages, and for those of which one is gone."""
        if self._at_hand:
            chosen = new
            neighbours = self._at_hand.neighbours[:, :SIMILAR_PAGES]
        else:
            ids = set(pages.id)
            chosen = np.union1d(new, np.flatnonzero([not ids.issuperset(similar) for similar in pages.similar]))
            vectors = unit_rows(self._state.index.vectors[self._originals])
            neighbours = self._originals[nearest_others(vectors, self._row_of[chosen], SIMILAR_PAGES)]
        others = neighbours[:, : len(self._originals) - 1]  # a lone page is its own neighbour
        return pages.with_values(chosen, similar=objects(pages.id[others].tolist()))

    def named(self, changed: Changed, fit: Floats) -> list[Topic]:
        state = self._state
        if not changed.topics:
            return state.topics
        text_of = self._at_hand.text_of if self._at_hand else StoredText(state)
        namer = Namer(text_of, self.term_rows, state.index, self._is_nameable)
        return name_topics(state, set(changed.topics), set(changed.same_names), namer, self._originals, fit)
