"""Topics, cells and explanations for the pages that have just joined an atlas."""

import math

import numpy as np

from antmap.ants.placing import put_down
from antmap.arrays import Floats, Ints, Sparse, members, to_bytes, unit_rows
from antmap.audit.flags import OFF_TOPIC, flag_pages
from antmap.audit.links import audit_links
from antmap.errors import AntmapError
from antmap.naming.keywords import is_nameable
from antmap.naming.names import Namer
from antmap.naming.reasons import reasons
from antmap.partition.confidence import confidence
from antmap.partition.newcomers import new_neighbours, place_newcomers
from antmap.partition.refine import fit_and_margin, nearest_topics
from antmap.progress import Progress
from antmap.recipes.describe import SIMILAR_PAGES, stored_terms, topic_record
from antmap.recipes.spaces import rows_of
from antmap.result import PlacedPage, Result
from antmap.tally import tally
from antmap.vectors.neighbours import nearest_among
from antmap.vectors.weights import full_rows, leading_counts

_NEIGHBOURS = 10


def settle_newcomers(
    result: Result, replaced: list[PlacedPage | None], keeps_place: list[bool], progress: Progress
) -> None:
    """The newcomers are the last pages of the result. Each may have `replaced` a page, and may keep its place."""
    progress("Placing", 0, None)
    index, pages, first_new = result.contents, result.pages, len(result.pages) - len(replaced)
    originals = np.unique(index.originals)
    word_rows, old_rows = full_rows(leading_counts(index.counts, originals)), int(originals.searchsorted(first_new))
    misfits = {page.id for page in pages[:first_new] if OFF_TOPIC in page.flags}
    for page, was in zip(pages[first_new:], replaced, strict=True):
        page.topic, page.subtopic = (was.topic, was.subtopic) if was else (-1, None)
    is_fixed = np.array([True] * first_new + keeps_place, bool)
    if old_rows < len(originals):
        misfits |= _choose_topics(result, originals, old_rows, is_fixed, word_rows)
    for page, number in zip(pages[first_new:], range(first_new, len(pages)), strict=True):
        original = pages[index.originals[number]]
        page.confidence, page.words, page.similar = original.confidence, original.words, original.similar
        if not is_fixed[number]:
            page.topic, page.subtopic = original.topic, original.subtopic
    assert index.vectors is not None
    index.vectors[first_new:] = index.vectors[index.originals[first_new:]]
    _choose_cells(result, replaced)

    ids = {page.id for page in pages}
    flag_pages(result, word_rows, np.unique([pages[page].topic for page in originals.tolist()], return_inverse=True)[1])
    for page in pages:
        page.similar = [id for id in page.similar if id in ids]
        if page.id in misfits and OFF_TOPIC not in page.flags:
            page.flags.append(OFF_TOPIC)
    audit_links(result, word_rows)
    tally(result)


def _choose_topics(result: Result, originals: Ints, old: int, is_fixed: np.ndarray, word_rows: Sparse) -> set[str]:
    """For the originals from `old` on. Returns the ids of those that fit nowhere."""
    pages, rows = [result.pages[page] for page in originals.tolist()], rows_of(result, originals)
    # Pages that have a topic already come first. If every page has changed, their last topics must do.
    is_known = is_fixed[originals] if is_fixed[originals].any() else np.array([page.topic >= 0 for page in pages])
    if not is_known.any():
        raise AntmapError("no page of the atlas would be left; cluster the new pages instead")
    order, known = np.argsort(~is_known, kind="stable"), int(is_known.sum())
    neighbours, cosines = new_neighbours(rows, old, _NEIGHBOURS)
    numbers, labels = np.unique([pages[row].topic for row in order[:known].tolist()], return_inverse=True)
    all_labels, fits_nowhere = np.empty(len(pages), np.int64), np.zeros(len(pages), bool)
    all_labels[order[:known]] = labels
    if known < len(pages):
        near = np.argsort(order)[neighbours[order[known:] - old]]
        found, fits_nowhere[order[known:]] = place_newcomers(rows[order], labels, near, result.settings.seed)
        all_labels[order[known:]] = found
    _, all_labels = np.unique(all_labels, return_inverse=True)
    founded = np.arange(len(numbers), all_labels.max() + 1)
    numbers = np.append(numbers, result.topics_ever + np.arange(len(founded)))
    result.topics_ever += len(founded)

    fit, margin = fit_and_margin(rows, all_labels)
    firmness = confidence(fit[old:], margin[old:], all_labels[old:], neighbours, all_labels) * ~fits_nowhere[old:]
    spelled = result.contents.spellings, is_nameable(result)
    words = reasons(word_rows, all_labels, *spelled)
    for row, page in enumerate(pages[old:], old):
        page.confidence, page.words = round(float(firmness[row - old]), 3), words[row]
        page.similar = [pages[other].id for other in neighbours[row - old, :SIMILAR_PAGES].tolist() if other != row]
        if not is_known[row]:
            page.topic, page.subtopic = int(numbers[all_labels[row]]), None
    _choose_subtopics(pages, rows, all_labels, is_known)
    _extend_vectors(result, originals, old, neighbours, cosines)
    if len(founded):
        namer = Namer(stored_terms(result), word_rows, originals, *spelled)
        ids = np.array([page.id for page in result.pages], object)
        taken = [topic.name for topic in result.main_topics]
        described = namer.describe(np.arange(len(pages)), all_labels, fit, taken, only=founded.tolist())
        result.topics += [
            topic_record(found, ids, int(numbers[label])) for label, found in zip(founded, described, strict=True)
        ]
    return {pages[row].id for row in np.flatnonzero(fits_nowhere).tolist()}


def _choose_subtopics(pages: list[PlacedPage], rows: Sparse, labels: Ints, is_known: np.ndarray) -> None:
    for group in members(labels):
        known, new = group[is_known[group]], group[~is_known[group]]
        if len(known) and len(new) and pages[known[0]].subtopic is not None:
            parts = np.array([pages[row].subtopic for row in known.tolist()])
            numbers, parts = np.unique(parts, return_inverse=True)
            for row, part in zip(new.tolist(), nearest_topics(rows[known], parts, rows[new])[0].tolist(), strict=True):
                pages[row].subtopic = int(numbers[part])


def _extend_vectors(result: Result, originals: Ints, old: int, neighbours: Ints, cosines: Floats) -> None:
    """A new page means what its neighbours mean. A direction of its own lets a new subject draw together."""
    index = result.contents
    assert index.vectors is not None
    vectors = unit_rows(index.vectors[originals])
    own = unit_rows(np.random.default_rng(len(originals)).normal(size=vectors[old:].shape))
    vectors[old:] = 0.2 * own
    weights = np.maximum(cosines, 0) ** 2 + 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    for _ in range(4):
        vectors[old:] = 0.2 * own + sum(
            w[:, None] * vectors[near] for w, near in zip(weights.T, neighbours.T, strict=True)
        )
    index.vectors[originals[old:]] = to_bytes(vectors[old:])


def _choose_cells(result: Result, replaced: list[PlacedPage | None]) -> None:
    """Each page is carried to the most similar one of its subtopic, and put down on the nearest free cell."""
    pages, first_new = result.pages, len(result.pages) - len(replaced)
    placed, carried = list(range(first_new)), []
    for number, was in enumerate(replaced, first_new):
        if was and (was.topic, was.subtopic) == (pages[number].topic, pages[number].subtopic):
            pages[number].x, pages[number].y = was.x, was.y
            placed.append(number)
        else:
            carried.append(number)
    assert result.contents.vectors is not None
    vectors, cells = result.contents.vectors, np.array([(page.x, page.y) for page in pages])
    regions = np.unique([(page.topic, page.subtopic or 0) for page in pages], axis=0, return_inverse=True)[1]
    is_placed = np.isin(np.arange(len(pages)), placed)
    groups = [(group[is_placed[group]], group[~is_placed[group]]) for group in members(regions)]
    guided = [(hosts, new) for hosts, new in groups if len(hosts) and len(new)]
    if guided:
        guides = [
            hosts[nearest_among(unit_rows(vectors[new]), unit_rows(vectors[hosts]), 1)[0][:, 0]]
            for hosts, new in guided
        ]
        moving = np.concatenate([new for _, new in guided])
        cells[moving], is_placed[moving] = put_down(cells[np.concatenate(guides)], cells[is_placed]), True
    for new in (new for hosts, new in groups if not len(hosts)):
        goal = _open_ground(cells[is_placed], len(new))
        cells[new], is_placed[new] = put_down(np.tile(goal, (len(new), 1)), cells[is_placed]), True
    for number in carried:
        pages[number].x, pages[number].y = cells[number].tolist()


def _open_ground(taken: Ints, pages: int) -> Ints:
    """The centre for a new region: the nearest place to the middle of the map that has room, or beyond its edge."""
    from scipy import ndimage

    radius = math.ceil(math.sqrt(pages / math.pi)) + 2
    is_free = np.ones(taken.max(axis=0, initial=0) + 2 * radius + 2, bool)
    is_free[taken[:, 0], taken[:, 1]] = False
    spots = np.argwhere(ndimage.distance_transform_edt(is_free) >= radius)
    spots = spots[(spots >= radius - 2).all(axis=1)]
    centre: Ints = spots[((spots - taken.max(axis=0, initial=0) / 2) ** 2).sum(axis=1).argmin()]
    return centre
