"""Each page's confidence and flags, by one rule for clustering, `predict` and every edit."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, Objects, members, objects
from antmap.model.model import Model, Rows
from antmap.records.index import Index
from antmap.records.pages import Pages

DUPLICATE = "duplicate"
NEAR_DUPLICATE = "near-duplicate"
THIN = "thin"
OFF_TOPIC = "off-topic"
MISFILED = "misfiled"
FLAGS = (DUPLICATE, NEAR_DUPLICATE, THIN, OFF_TOPIC, MISFILED)  # in the order in which a page lists them


@dataclass(frozen=True)
class Verdicts:
    """Columns of `Pages`, for some pages. No flag here is about copies."""

    confidence: Floats
    flags: Objects
    fits_section: Objects


def _verdicts(model: Model, pages: Pages, confidence: Floats, is_off_topic: Bools, better_section: Objects) -> Verdicts:
    is_thin = model.thresholds.is_thin(pages.word_count)
    # A page that says little, or fits nowhere, is no evidence against its section.
    fits_section = np.where(is_thin | is_off_topic, "", better_section)
    marks = {THIN: is_thin, OFF_TOPIC: is_off_topic, MISFILED: fits_section != ""}
    flags = objects([] for _ in range(len(pages)))
    for flag, is_marked in marks.items():
        for page_flags in flags[is_marked]:
            page_flags.append(flag)
    return Verdicts(confidence, flags, fits_section)


def judge(
    model: Model, rows: Rows, pages: Pages, is_fitted: Bools, leftovers: int | None, by_links: Ints | None = None
) -> tuple[Verdicts, Floats]:
    """The verdicts on pages that have topics, and each one's cosine to its topic.

    `by_links` has a section for the pages that are filed in none, where their links tell one.
    """
    assessment = model.assess(rows, pages.topic, is_fitted)
    filed = model.sections.of(pages)
    sections = filed if by_links is None else np.where(filed < 0, by_links, filed)
    better = model.sections.better_sections(rows.terms, sections, is_fitted & (filed >= 0))
    confidence = np.where(pages.topic == leftovers, 0.0, assessment.confidence)
    return _verdicts(model, pages, confidence, assessment.is_off_topic, better), assessment.fit


def inherit(model: Model, copies: Pages, originals: Pages) -> Verdicts:
    """The verdicts on copies, from those on the page that each is a copy of."""
    is_off_topic = np.array([OFF_TOPIC in flags for flags in originals.flags], bool)
    return _verdicts(model, copies, originals.confidence, is_off_topic, originals.fits_section)


def with_copy_flag(flags: Iterable[str], is_exact: bool | None) -> list[str]:
    """A page's flags, given whether it is an exact copy, a near one, or with None no copy."""
    others = [flag for flag in flags if flag not in (DUPLICATE, NEAR_DUPLICATE)]
    return others if is_exact is None else [DUPLICATE if is_exact else NEAR_DUPLICATE, *others]


def flag_copies(pages: Pages, index: Index, new: Ints) -> Pages:
    """Of each set of copies, all but one are flagged. That one stays the same for as long as it is in the atlas.

    Otherwise it is the page that a person would call the original: one from before the `new` pages came, then the
    oldest, then the one with the shortest id.
    """
    is_new = np.zeros(len(pages), bool)
    is_new[new] = True
    flags = pages.flags.copy()
    duplicate_of = objects([""] * len(pages))
    for page in np.flatnonzero(pages.duplicate_of != "").tolist():
        flags[page] = with_copy_flag(flags[page], None)
    named = set(pages.duplicate_of)

    def rank(page: int) -> tuple[bool, bool, str, int, str]:
        id = pages.id[page]
        return id not in named, bool(is_new[page]), pages.date[page][:10] or "~", len(id), id

    copied = np.flatnonzero(np.bincount(index.originals)[index.originals] > 1)
    for group in members(np.unique(index.originals[copied], return_inverse=True)[1]) if len(copied) else []:
        first, *copies = sorted(copied[group].tolist(), key=rank)
        for copy in copies:
            duplicate_of[copy] = pages.id[first]
            flags[copy] = with_copy_flag(flags[copy], bool(index.fingerprints[copy] == index.fingerprints[first]))
    return pages.replace(flags=flags, duplicate_of=duplicate_of)
