"""Each page's confidence, flags and their reasons, by one rule for clustering, `predict` and every edit."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, Objects, members, objects
from antmap.common.wording import counted
from antmap.model.model import Model, Rows
from antmap.records.index import Index
from antmap.records.pages import Pages, PlacedPage

DUPLICATE = "duplicate"
NEAR_DUPLICATE = "near-duplicate"
THIN = "thin"
OFF_TOPIC = "off-topic"
MISFILED = "misfiled"
FLAGS = (DUPLICATE, NEAR_DUPLICATE, THIN, OFF_TOPIC, MISFILED)  # in the order in which a page lists them


_THIN_STRENGTH = 0.3  # of a page without words; a thin page is seldom as urgent as one in the wrong place
_BARE_REASONS = {  # for atlases that were made before flags had reasons
    THIN: "It has few words.",
    OFF_TOPIC: "It is far from every topic.",
    MISFILED: "Its text belongs with the section {page.fits_section}.",
}


@dataclass(frozen=True)
class Verdicts:
    """Columns of `Pages`, for some pages. No flag here is about copies."""

    confidence: Floats
    flags: Objects
    fits_section: Objects
    why: Objects
    flag_strength: Floats


@dataclass(frozen=True)
class LinkEvidence:
    """What the links of an atlas say of some of its pages. Those of a new page are not known."""

    sections: Ints  # for a page that is filed in none, the one that its links tell; else -1
    is_isolated: Bools


def judge(
    model: Model, rows: Rows, pages: Pages, is_fitted: Bools, leftovers: int | None, links: LinkEvidence | None = None
) -> tuple[Verdicts, Floats]:
    """The verdicts on pages that have topics, and each one's cosine to its topic. A listing gets no flag."""
    count = len(pages)
    is_isolated = links.is_isolated if links else np.zeros(count, bool)
    assessment = model.assess(rows, pages.topic, is_fitted, is_isolated)
    filed = model.sections.of(pages)
    sections = np.where(filed < 0, links.sections, filed) if links else filed
    better, leads = model.sections.better_sections(rows.terms, sections, is_fitted & (filed >= 0))

    is_content = ~pages.is_listing
    is_thin = model.thresholds.is_thin(pages.word_count) & is_content
    is_off_topic = (assessment.strangeness > 0) & is_content & ~pages.is_pinned
    if model.thresholds.is_linked:  # a few words on a linked page are too few to call it a stranger
        is_off_topic &= ~is_thin | is_isolated
    # A page that says little, or fits nowhere, is no evidence against its section.
    fits_section = np.where(is_content & ~is_thin & ~is_off_topic, better, "")
    flags = objects([[]] * count)
    why = objects([""] * count)
    strengths = np.zeros(count)

    def flag(page: int, name: str, strength: float, reason: str) -> None:
        flags[page] = [*flags[page], name]
        why[page] = f"{why[page]} {reason}".lstrip()
        strengths[page] = max(strengths[page], round(strength, 3))

    limit = model.thresholds.thin_words
    for page in np.flatnonzero(is_thin).tolist():
        words = int(pages.word_count[page])
        flag(page, THIN, _THIN_STRENGTH * (1 - words / limit), f"It has only {counted(words, 'word')} of its own.")
    for page in np.flatnonzero(is_off_topic).tolist():
        strangeness = assessment.strangeness[page]
        reason = f"It is {strangeness:.0%} less like any topic than other pages of its length are."
        flag(page, OFF_TOPIC, strangeness, reason if strangeness < 1 else "It shares no telling word with any topic.")
    for page in np.flatnonzero(fits_section != "").tolist():
        own = model.sections.names[sections[page]]
        reason = f"Its words are {leads[page]:.1f} times as like those of the section {better[page]} as of {own}."
        flag(page, MISFILED, 1 - 1 / leads[page], reason)
    confidence = np.where(pages.topic == leftovers, 0.0, assessment.confidence)
    confidence[pages.is_pinned] = 1
    return Verdicts(confidence, flags, fits_section, why, strengths), assessment.fit


def inherit(model: Model, followers: Pages, originals: Pages) -> Verdicts:
    """The verdicts on copies and translations, from those on their originals.

    A page that is not filed where its original is cannot be misfiled for the same reason.
    """
    is_cleared = originals.fits_section != ""
    misfiled = np.flatnonzero(is_cleared)
    is_cleared[misfiled] = model.sections.of(followers.take(misfiled)) != model.sections.of(originals.take(misfiled))
    flags = objects(
        [] if cleared else with_copy_flag(own, None) for own, cleared in zip(originals.flags, is_cleared, strict=True)
    )
    return Verdicts(
        confidence=np.where(followers.is_pinned, 1.0, originals.confidence),
        flags=flags,
        fits_section=np.where(is_cleared, "", originals.fits_section),
        why=np.where(is_cleared, "", originals.why),
        flag_strength=np.where(is_cleared, 0, originals.flag_strength),
    )


def explain(page: PlacedPage) -> str:
    """The reasons for all of a page's flags, in sentences."""
    likeness = "the same title and text as" if DUPLICATE in page.flags else "70% or more of its wording in common with"
    of_copy = f"It has {likeness} {page.duplicate_of}." if page.duplicate_of else ""
    bare = (_BARE_REASONS[flag].format(page=page) for flag in page.flags if flag in _BARE_REASONS)
    return f"{page.why or ' '.join(bare)} {of_copy}".strip()


def with_copy_flag(flags: Iterable[str], is_exact: bool | None) -> list[str]:
    """A page's flags, given whether it is an exact copy, a near one, or with None no copy."""
    others = [flag for flag in flags if flag not in (DUPLICATE, NEAR_DUPLICATE)]
    return others if is_exact is None else [DUPLICATE if is_exact else NEAR_DUPLICATE, *others]


def flag_copies(pages: Pages, index: Index, new: Ints) -> Pages:
    """Of each set of copies, all but one are flagged. That one stays the same for as long as it is in the atlas.

    Otherwise it is the page that a person would call the original: one from before the `new` pages came, then one
    that is no translation, then the oldest, then the one with the shortest id.
    """
    is_new = np.zeros(len(pages), bool)
    is_new[new] = True
    flags = pages.flags.copy()
    duplicate_of = objects([""] * len(pages))
    for page in np.flatnonzero(pages.duplicate_of != "").tolist():
        flags[page] = with_copy_flag(flags[page], None)
    named = set(pages.duplicate_of)

    def rank(page: int) -> tuple[bool, bool, bool, str, int, str]:
        id = pages.id[page]
        return (
            id not in named,
            bool(is_new[page]),
            bool(pages.translation_of[page]),
            pages.date[page][:10] or "~",
            len(id),
            id,
        )

    copied = np.flatnonzero((np.bincount(index.copies)[index.copies] > 1) & ~pages.is_listing)
    for group in members(np.unique(index.copies[copied], return_inverse=True)[1]) if len(copied) else []:
        first, *copies = sorted(copied[group].tolist(), key=rank)
        for copy in copies:
            duplicate_of[copy] = pages.id[first]
            flags[copy] = with_copy_flag(flags[copy], bool(index.fingerprints[copy] == index.fingerprints[first]))
    return pages.replace(flags=flags, duplicate_of=duplicate_of)
