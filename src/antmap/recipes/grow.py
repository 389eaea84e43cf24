"""Adding pages to an atlas. The old ones keep their cells, topics and names."""

import hashlib
import warnings
from dataclasses import replace

import numpy as np

from antmap.arrays import Floats
from antmap.errors import AntmapError, AntmapWarning
from antmap.index import join_indexes
from antmap.progress import Progress
from antmap.recipes.matching import match_pages, unused
from antmap.recipes.records import reading_versions, start_result
from antmap.recipes.settle import settle_newcomers
from antmap.recipes.spaces import encode
from antmap.result import Growth, PlacedPage, Result
from antmap.text.copies import find_originals
from antmap.text.corpus import finish
from antmap.text.gather import Gathered


def grow(old: Result, read: Gathered, prune: bool, vectors: Floats | None, progress: Progress) -> tuple[Result, Growth]:
    """A new result; `old` is left as it is."""
    if prune and any(notice.is_warning for notice in read.ledger.notices):
        raise AntmapError(
            "part of the source could not be read, so its pages may only seem to have vanished; add without --prune"
        )
    progress("Weighing words", 0, None)
    corpus = finish(read, old.settings, old.contents)
    new = start_result(corpus, old.settings)
    new.contents.encoded = encode(new, corpus, vectors, progress)
    _warn_of_versions(old.versions, reading_versions() | new.versions)
    result = replace(old, topics=[replace(topic) for topic in old.topics], sources=list(old.sources))
    _adopt_sources(result, new)

    sure = [bool(page.document.url) for page in read.pages]
    matches = match_pages(old, new, sure, by_date=read.ledger.options.captures == "all")
    same = {page for page, was in matches.items() if _is_unchanged(old, was, new, page)}
    older = {page for page, was in matches.items() if "" < new.pages[page].date < old.pages[was].date} - same
    incoming = [page for page in range(len(new.pages)) if page not in same and page not in older]
    is_ours = np.isin(old.contents.sources, new.contents.sources)
    vanished = sorted(set(np.flatnonzero(is_ours).tolist()) - set(matches.values())) if prune else []
    staying = np.setdiff1d(
        np.arange(len(old.pages)), [*vanished, *(matches[page] for page in incoming if page in matches)]
    ).astype(int)
    inputs = [page.position for page in new.pages]
    _take_over_skips(result, new)

    if incoming or vanished:
        replaced = [old.pages[matches[page]] if page in matches else None for page in incoming]
        result.pages = [replace(old.pages[page]) for page in staying.tolist()] + [new.pages[page] for page in incoming]
        _give_ids(result, len(staying), replaced, read.ledger.inputs, old.inputs)
        result.index = join_indexes(old.contents.take(staying), new.contents.take(np.array(incoming, int)))
        result.index.originals = find_originals(result.index.fingerprints, result.index.sketches)
        keeps_place = [page in matches and _same_text(old, matches[page], new, page) for page in incoming]
        settle_newcomers(result, replaced, keeps_place, progress)
        stamp = hashlib.sha256(result.index.fingerprints.tobytes()).hexdigest()[:8]
        result.changes = [*old.changes, f"{len(incoming)} pages added or updated and {len(vanished)} removed #{stamp}"]
    else:
        result.sources = old.sources

    labels = [-1] * read.ledger.inputs
    for page, position in enumerate(inputs):
        labels[position] = old.pages[matches[page]].topic if page in same or page in older else new.pages[page].topic
    growth = Growth(
        added=[new.pages[page].id for page in incoming if page not in matches],
        updated=[new.pages[page].id for page in incoming if page in matches],
        removed=[old.pages[page].id for page in vanished],
        unchanged=len(same),
        older=[old.pages[matches[page]].id for page in sorted(older)],
        off_topic=[new.pages[page].id for page in incoming if "off-topic" in new.pages[page].flags],
        new_topics=[topic for topic in result.main_topics if topic.topic >= old.topics_ever],
        skipped=new.skipped,
        notes=new.notes,
        labels=labels,
    )
    return result, growth


def _warn_of_versions(then: dict[str, str], now: dict[str, str]) -> None:
    changed = [
        f"{name} {then[name]} is now {now[name]}"
        for name in then
        if name != "antmap" and now.get(name, then[name]) != then[name]
    ]
    if changed:
        message = f"atlas.sqlite: new pages may be read otherwise than the old were: {'; '.join(changed)}"
        warnings.warn(message, AntmapWarning, stacklevel=5)


def _adopt_sources(result: Result, new: Result) -> None:
    """List the new sources in the atlas, each under a name of its own, and refer the new pages to that list."""
    numbers, names, renamed = [], {source.name for source in result.sources}, {}
    for source in new.sources:
        keys = [known.key for known in result.sources]
        if source.key not in keys:
            result.sources.append(replace(source, name=unused(source.name, names)))
        numbers.append(keys.index(source.key) if source.key in keys else len(keys))
        renamed[source.name] = result.sources[numbers[-1]].name

    def rename(inner: str) -> str:
        return next(
            (now + inner[len(was) :] for was, now in renamed.items() if f"{inner}/".startswith(f"{was}/")), inner
        )

    new.contents.sources = np.array(numbers)[new.contents.sources]
    new.sources = [result.sources[number] for number in numbers]
    new.skipped = [replace(skip, source=rename(skip.source)) for skip in new.skipped]
    for page in new.pages:
        page.source = rename(page.source)


def _take_over_skips(result: Result, new: Result) -> None:
    """What a source skips now replaces what it skipped before."""
    names = tuple(f"{source.name}/" for source in new.sources)
    others = [skip for skip in result.skipped if not f"{skip.source}/".startswith(names)]
    if set(result.skipped) != {*others, *new.skipped}:
        result.skipped = others + new.skipped


def _same_text(old: Result, was: int, new: Result, page: int) -> bool:
    return bool(old.contents.fingerprints[was] == new.contents.fingerprints[page])


def _is_unchanged(old: Result, was: int, new: Result, page: int) -> bool:
    before, now = old.pages[was], new.pages[page]
    same_facts = before.url == now.url and now.date <= before.date and now.kept.items() <= before.kept.items()
    return (
        same_facts
        and _same_text(old, was, new, page)
        and np.array_equal(old.contents.links.of(was), new.contents.links.of(page))
    )


def _give_ids(
    result: Result, first_new: int, replaced: list[PlacedPage | None], inputs: int, earlier_inputs: int
) -> None:
    """A page that replaces another takes its id and its place among the inputs. No old id changes."""
    ids = {page.id for page in (*result.pages[:first_new], *filter(None, replaced))}
    for page, was in zip(result.pages[first_new:], replaced, strict=True):
        if was:
            page.id, page.position, page.kept = was.id, was.position, was.kept | page.kept
        else:
            page.id, page.position = unused(page.id, ids, page.source), earlier_inputs + page.position
    result.inputs = earlier_inputs + inputs
