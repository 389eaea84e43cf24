"""Labelling new pages with an atlas's model. `predict` stops here, and `add` goes on from here."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from antmap.audit.flags import OFF_TOPIC, inherit, judge, with_copy_flag
from antmap.common.arrays import Bools, Floats, Ints
from antmap.common.errors import AntmapError, AntmapWarning, UsageError
from antmap.common.kernel import load_kernels
from antmap.common.progress import Progress
from antmap.model.model import Model
from antmap.pipeline.adoption import Adopted, adopt_sources
from antmap.pipeline.encoding import encode_new_pages, own_vectors
from antmap.pipeline.grouping import with_model
from antmap.pipeline.lookup import CopyLookup
from antmap.pipeline.matching import NO_MATCH, Matcher
from antmap.reading.corpus import Corpus, Earlier, finish
from antmap.reading.gather import Gathered, gather
from antmap.reading.pile import Pile
from antmap.reading.rules import ReadingRules, installed_versions
from antmap.records.index import Index
from antmap.records.outcomes import SKIPPED, Prediction
from antmap.records.pages import Pages
from antmap.sites.listings import NO_TOPIC, listed_topics
from antmap.sites.translations import TranslationFinder
from antmap.store.state import State
from antmap.vectors.encoder import check_installed, load_encoder


@dataclass(frozen=True)
class Labelled:
    """New pages that have a topic, a subtopic, a confidence, and all flags but those about copies."""

    adopted: Adopted
    pages: Pages
    index: Index
    matches: Ints  # the page of the atlas that each stands for, or NO_MATCH
    copy_of: Ints  # a page of the atlas that has the same text or nearly, and whose label it has; or NO_MATCH
    follows: Ints  # that page, or else the one that it translates; or NO_MATCH


class Predictor:
    """Keeps what it looks pages up in, so that every call after the first is quick."""

    def __init__(self, state: State) -> None:
        self._given_state = state

    @cached_property
    def state(self) -> State:
        return with_model(self._given_state)

    @property
    def _model(self) -> Model:
        assert self.state.model is not None
        return self.state.model

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.state.pages, self.state.index)

    @cached_property
    def _copies(self) -> CopyLookup:
        return CopyLookup(self.state.index)

    @cached_property
    def _translation_finder(self) -> TranslationFinder:
        return TranslationFinder(self.state.pages, self.state.index, self.state.rules.languages.found)

    @cached_property
    def _has_translations(self) -> Bools:
        pages = self.state.pages
        translated = set(pages.translation_of) - {""}
        return np.array([id in translated for id in pages.id]) if translated else np.zeros(len(pages), bool)

    @cached_property
    def _unflagged_copies(self) -> Ints:
        """For each page, the one among it and its copies that is not flagged as a copy."""
        originals = self.state.index.copies
        unflagged = np.flatnonzero(self.state.pages.duplicate_of == "")
        by_original = np.arange(len(originals))
        by_original[originals[unflagged]] = unflagged
        return by_original[originals]

    def read(
        self, pile: Pile, has_vectors: bool, jobs: int | None, progress: Progress, *, for_adding: bool
    ) -> Gathered:
        settings = self._given_state.settings
        if settings.own_vectors and not has_vectors:
            raise AntmapError(
                "this atlas was made from your own vectors, so new pages need theirs: `vectors` in Python"
            )
        if has_vectors and not settings.own_vectors:
            raise AntmapError("this atlas has no vectors of yours, so it cannot use `vectors`")
        if settings.embed:
            check_installed()
        load = partial(load_kernels, progress)
        keep_text = for_adding and settings.keep_text
        whole = settings.paper is not None
        read = gather(pile, jobs, progress, load, whole=whole, keep_text=keep_text, is_repeated=not for_adding)
        load()
        return read

    def predict(self, read: Gathered, vectors: Floats | None, progress: Progress) -> list[Prediction]:
        """A prediction for each input, in order."""
        skipped = read.ledger.skipped.items()
        found = {position: Prediction(skip.id, SKIPPED, "", None, 0.0, [], skip.reason) for position, skip in skipped}
        if len(read):
            labelled = self.label(read, vectors, progress, for_adding=False)
            pages = labelled.pages
            flags = list(map(list, pages.flags))  # pages share their lists
            flags_copies = not self.state.settings.paper  # in the paper's method every page counts
            for page in np.flatnonzero((labelled.copy_of != NO_MATCH) & ~pages.is_listing & flags_copies).tolist():
                is_exact = self._is_exact_copy(labelled, page, read.page(page).document.is_numbered)
                flags[page] = with_copy_flag(flags[page], is_exact)
            names = ("id", "topic", "topic_name", "subtopic", "confidence")
            columns = (pages.values(name, self.state.topics) for name in names)
            found.update(zip(pages.position.tolist(), map(Prediction, *columns, flags), strict=True))
        return [found[position] for position in sorted(found)]

    def _is_exact_copy(self, labelled: Labelled, page: int, is_numbered: bool) -> bool | None:
        """None for the page that stands for its copies: it is no copy of itself, from whichever source it comes."""
        first = self._unflagged_copies[labelled.copy_of[page]]
        is_exact = bool(self.state.index.fingerprints[first] == labelled.index.fingerprints[page])
        has_its_id = not is_numbered and self.state.pages.id[first] == labelled.pages.id[page]
        return None if first == labelled.matches[page] or (is_exact and has_its_id) else is_exact

    def label(self, read: Gathered, vectors: Floats | None, progress: Progress, *, for_adding: bool) -> Labelled:
        """A copy or translation of a page of the atlas gets its label, and any other page the model's."""
        progress("Weighing words", 0, None)
        state = self.state
        self._warn_of_versions()
        keys = [source.key for source in state.sources]
        earlier = Earlier(state.rules, keys, lambda: state.index.addresses, for_adding)
        settings = state.settings if for_adding else replace(state.settings, keep_text=False)
        adopted = adopt_sources(state.sources, finish(read, settings, earlier))
        corpus = adopted.corpus

        matches = self._matcher.match(corpus, adopted.numbers)
        if not for_adding:  # a source without a name is known by all of its pages, and so by the batch
            matches[np.array([not source.key for source in read.ledger.sources])[read.origins]] = NO_MATCH
        is_same = (matches != NO_MATCH) & (state.index.fingerprints[matches] == corpus.index.fingerprints)
        found = self._copies.find(corpus.index, excluded=matches)
        copy_of = np.where(is_same, matches, found)
        translated = np.full(len(copy_of), NO_MATCH)
        if not settings.paper:
            translated = self._translation_finder.find(corpus.pages, corpus.index)
            translated[translated == matches] = NO_MATCH
        follows = np.where(is_same | (translated == NO_MATCH), copy_of, translated)
        is_known = follows != NO_MATCH
        # A new version stays with the old one's translations, and where the user put it.
        stays = (matches != NO_MATCH) & (self._has_translations[matches] | state.pages.is_pinned[matches])
        follows[stays] = matches[stays]
        is_led = follows != NO_MATCH

        index = corpus.index.replace(encoded=self._encoded(corpus, vectors, follows, is_known, progress))
        pages = corpus.pages
        if (translations := np.flatnonzero(translated != NO_MATCH)).size:
            pages = pages.with_values(translations, translation_of=state.pages.id[translated[translations]])
        if is_led.any():
            led = np.flatnonzero(is_led)
            old = state.pages.take(follows[led])
            pages = pages.with_values(led, topic=old.topic, subtopic=old.subtopic, kind=old.kind)
            pages = pages.with_values(led, **vars(inherit(self._model, pages.take(led), old)))
        if not is_led.all():
            pages = label_by_model(state, self._model, pages, index, np.flatnonzero(~is_led))
        return Labelled(adopted, pages, index, matches, copy_of, follows)

    def _encoded(
        self, corpus: Corpus, vectors: Floats | None, follows: Ints, is_known: Bools, progress: Progress
    ) -> Floats | None:
        meaning = self._model.meaning
        if meaning is None:
            return None
        if vectors is not None:
            if vectors.shape[1] != len(meaning.mean):
                raise UsageError(f"the atlas's vectors have {len(meaning.mean)} dimensions, not {vectors.shape[1]}")
            return own_vectors(corpus, vectors)
        rules = self.state.rules
        encoded = np.zeros((len(follows), len(meaning.mean)), np.int8 if rules.regression else np.float16)
        if is_known.any() and (stored := self.state.index.encoded) is not None:
            encoded[is_known] = stored[follows[is_known]]
        if not is_known.all():
            encoded[~is_known] = encode_new_pages(corpus, np.flatnonzero(~is_known), rules, progress)
        return encoded

    def _warn_of_versions(self) -> None:
        if message := version_warning(self.state.rules):
            warnings.warn(message, AntmapWarning, stacklevel=5)


def version_warning(rules: ReadingRules) -> str:
    """What has changed on this machine since the atlas's pages were read, or "" if nothing has."""
    now = installed_versions()
    del now["antmap"]
    if rules.encoder:
        now["encoder"] = load_encoder(rules.encoder).version
    changed = "; ".join(
        f"{name} {then} is now {now[name]}" for name, then in rules.versions.items() if now.get(name, then) != then
    )
    return changed and f"atlas.sqlite: new pages may be read otherwise than the old were: {changed}"


def _with_listed_topics(atlas: State, pages: Pages, index: Index, chosen: Ints, topics: Ints) -> Ints:
    """The topics of the chosen pages, where a listing has the one that it lists among the atlas's pages."""
    places = np.flatnonzero(pages.is_listing[chosen])
    if not len(places):
        return topics
    listed = index.structure.listed.take(chosen[places])
    pairs = np.unique(np.column_stack([listed.origins, listed.find(atlas.index.addresses)]), axis=0)
    origins, targets = pairs[(pairs[:, 1] >= 0) & ~atlas.pages.is_listing[pairs[:, 1]]].T
    found = listed_topics(np.arange(len(places)), origins, atlas.pages.topic[targets])
    if atlas.listings is not None:
        found[np.intersect1d(origins, np.flatnonzero(found == NO_TOPIC))] = atlas.listings
    topics = topics.copy()
    topics[places] = np.where(found == NO_TOPIC, topics[places], found)
    return topics


def label_by_model(atlas: State, model: Model, pages: Pages, index: Index, chosen: Ints) -> Pages:
    """The pages, with the model's topic, subtopic and verdicts for the chosen ones."""
    rows = model.transform(pages, index, chosen)
    is_fitted = np.zeros(len(chosen), bool)
    leftovers = atlas.leftovers
    topics = _with_listed_topics(atlas, pages, index, chosen, model.predict(rows))
    verdicts, _ = judge(model, rows, pages.take(chosen).replace(topic=topics), is_fitted, leftovers)
    if leftovers is not None:  # a search result that is like no other goes with the others of its kind
        topics = np.where([OFF_TOPIC in flags for flags in verdicts.flags], leftovers, topics)
        verdicts = replace(verdicts, confidence=np.where(topics == leftovers, 0.0, verdicts.confidence))
    subtopics = model.centres.nearest_subtopics(rows.joined, topics)
    return pages.with_values(chosen, topic=topics, subtopic=subtopics, **vars(verdicts))
