"""Adding pages to an atlas. The old ones keep their cells, topics and names."""

import hashlib
import warnings
from dataclasses import replace

import numpy as np

from antmap.arrays import Floats
from antmap.audit.flags import OFF_TOPIC
from antmap.errors import AntmapError, AntmapWarning
from antmap.index import join_indexes
from antmap.progress import Progress
from antmap.recipes.matching import Comparison, compare, unused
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
    result = old.copy()
    _adopt_sources(result, new)

    sure = [bool(page.document.url) for page in read.pages]
    found = compare(old, new, sure, by_date=read.ledger.options.captures == "all")
    vanished, positions = found.vanished if prune else [], [page.position for page in new.pages]
    _take_over_skips(result, new)
    for page in found.unchanged:
        kept = result.pages[found.matches[page]]
        kept.date = max(kept.date, new.pages[page].date)
    if found.incoming or vanished:
        _take_in(result, new, found, vanished, progress)
    else:
        result.sources = old.sources

    labels, incoming = [-1] * new.inputs, set(found.incoming)
    for page, position in enumerate(positions):
        labels[position] = (new.pages[page] if page in incoming else old.pages[found.matches[page]]).topic
    return result, Growth(
        added=[new.pages[page].id for page in found.incoming if page not in found.matches],
        updated=[new.pages[page].id for page in found.incoming if page in found.matches],
        removed=[old.pages[page].id for page in vanished],
        unchanged=len(found.unchanged),
        older=[old.pages[found.matches[page]].id for page in found.older],
        off_topic=[new.pages[page].id for page in found.incoming if OFF_TOPIC in new.pages[page].flags],
        new_topics=[topic for topic in result.main_topics if topic.topic >= old.topics_ever],
        skipped=new.skipped,
        notes=new.notes,
        labels=labels,
    )


def _take_in(result: Result, new: Result, found: Comparison, vanished: list[int], progress: Progress) -> None:
    """Put the incoming pages after the pages that stay, and settle them."""
    index, earlier = result.contents, [found.matches.get(page) for page in found.incoming]
    replaced = [None if was is None else result.pages[was] for was in earlier]
    prints = zip(earlier, new.contents.fingerprints[found.incoming], strict=True)
    keeps_place = [was is not None and bool(index.fingerprints[was] == text) for was, text in prints]
    staying = np.delete(np.arange(len(result.pages)), [*vanished, *(was for was in earlier if was is not None)])
    result.pages = [result.pages[page] for page in staying.tolist()] + [new.pages[page] for page in found.incoming]
    _give_ids(result, replaced, new.inputs)
    result.index = join_indexes(index.take(staying), new.contents.take(np.array(found.incoming, int)))
    result.index.originals = find_originals(result.index.fingerprints, result.index.sketches)
    settle_newcomers(result, replaced, keeps_place, progress)
    stamp = hashlib.sha256(result.index.fingerprints.tobytes()).hexdigest()[:8]
    result.changes = [*result.changes, f"{len(replaced)} pages added or updated and {len(vanished)} removed #{stamp}"]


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


def _give_ids(result: Result, replaced: list[PlacedPage | None], more_inputs: int) -> None:
    """A page that replaces another takes its id and its place among the inputs. No old id changes."""
    first_new = len(result.pages) - len(replaced)
    ids = {page.id for page in (*result.pages[:first_new], *filter(None, replaced))}
    for page, was in zip(result.pages[first_new:], replaced, strict=True):
        if was:
            page.id, page.position, page.kept = was.id, was.position, was.kept | page.kept
        else:
            page.id, page.position = unused(page.id, ids, page.source), result.inputs + page.position
    result.inputs += more_inputs
