"""What a run tells the user when it is done."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from antmap.cli.terminal import show, show_table
from antmap.common.page import Skip
from antmap.common.wording import counted, first_few
from antmap.records.findings import PageChange
from antmap.records.outcomes import Growth
from antmap.records.topics import Topic

if TYPE_CHECKING:
    from antmap.store.state import State

_KEYWORDS_SHOWN = 6  # as many as fit on a line beside the name
_NOTES_SHOWN = 5  # a folder of tables has a note for each
_CHANGES_SHOWN = 3  # of each kind


def left_out_lines(skipped: Sequence[Skip], non_pages: Mapping[str, int], notes: Sequence[str]) -> list[str]:
    lines = list(notes[:_NOTES_SHOWN])
    if len(notes) > _NOTES_SHOWN:
        lines[-2:] = [f"... and {len(notes) - _NOTES_SHOWN} more such notes", *notes[-2:]]
    if skipped:
        reason, times = Counter(skip.reason for skip in skipped).most_common(1)[0]
        lines.append(f"{len(skipped):,} skipped{'' if times == len(skipped) else f'; {times:,} of them'}: {reason}")
    if non_pages:
        lines.append("Not pages: " + ", ".join(f"{kind} ({number:,})" for kind, number in sorted(non_pages.items())))
    return lines


def show_topics(topics: Sequence[Topic]) -> None:
    """A description, where a topic has one, takes the place of its keywords."""
    rows = []
    for topic in topics:
        others = [keyword for keyword in topic.keywords if keyword.lower() not in topic.name.lower().split(", ")]
        indent = "" if topic.subtopic is None else "  "
        about = topic.description or ", ".join(others[:_KEYWORDS_SHOWN])
        rows.append((indent + topic.number, topic.pages, indent + topic.name, about))
    heading = "About" if any(topic.description for topic in topics) else "More keywords"
    show_table(("Topic", "Pages", "Name", heading), rows)


def _totals(state: "State") -> str:
    subtopics = len(state.topics) - len(state.main_topics)
    levels = counted(len(state.main_topics), "topic") + f" and {counted(subtopics, 'subtopic')}" * bool(subtopics)
    return f"{counted(len(state.pages), 'page')} in {levels}"


def _show_broken_links(state: "State") -> None:
    from antmap.audit.broken_links import find_broken_links

    if links := find_broken_links(state):
        problems = Counter(link.problem for link in links).most_common()
        kinds = ", ".join(f"{problem} ({number:,})" for problem, number in problems)
        show(f"Broken links, to {counted(len({link.target for link in links}), 'target')}: {kinds}")


def describe_change(change: PageChange) -> str:
    """Such as "changed: 12% of its text, links"."""
    share = change.share_changed or 0
    of_text = f"{share:.0%} of its text" if share >= 0.01 else "under 1% of its text"
    parts = ", ".join(of_text if part == "text" else part for part in change.parts)
    return f"{change.change}: {parts}" if parts else change.change


def _show_changes(state: "State") -> None:
    """Each kind gets its turn, so that many new pages do not hide one that is gone."""
    from antmap.audit.changes import KINDS, find_changes

    changes = sorted(find_changes(state), key=lambda one: -(one.share_changed or 0))
    first = [one for kind in KINDS for one in [one for one in changes if one.change == kind][:_CHANGES_SHOWN]]
    show_table(("Page", "Change", "Topic"), ((one.page, describe_change(one), one.topic_name) for one in first))
    if len(changes) > len(first):
        show(f"... and {len(changes) - len(first):,} more, in the workbook's sheet Changes")


def show_run(state: "State", folder: Path, seconds: float) -> None:
    show_topics(state.main_topics)
    show()
    show(f"{_totals(state)}, in {seconds:.1f} s.")
    if flags := Counter(flag for flags in state.pages.flags for flag in flags):
        show("Flagged: " + ", ".join(f"{flag} ({number:,})" for flag, number in flags.most_common()))
    _show_broken_links(state)
    for line in left_out_lines(state.skipped, state.non_pages, state.all_notes):
        show(line)
    show(
        f"The map is {folder / 'map.html'}; pages.csv{' and skipped.csv lie' if state.skipped else ' lies'} beside it."
    )
    show(f"For a workbook to review: antmap export {shlex.quote(str(folder))} audit.xlsx")


def show_growth(growth: Growth, state: "State") -> None:
    counts = {"added": len(growth.added), "updated": len(growth.updated), "removed": len(growth.removed)}
    show(", ".join(f"{number:,} {what}" for what, number in (counts | {"unchanged": growth.unchanged}).items()) + ".")
    if any(counts.values()):
        _show_changes(state)
    for topic in growth.new_topics:
        show(f"New topic {topic.topic}: {topic.name} ({counted(topic.pages, 'page')})")
    lists = {
        "Removed": growth.removed,
        "Not read, and not known to be gone, so they stay": growth.unconfirmed,
        "Kept out, as you had removed them; --restore takes them in": growth.kept_out,
        "Flagged off-topic": growth.off_topic,
        "Older than the atlas's capture": growth.older,
    }
    for what, ids in lists.items():
        if ids:
            show(f"{what} ({len(ids):,}): {first_few(ids)}")
    _show_broken_links(state)
    for line in left_out_lines(growth.skipped, {}, growth.notes):
        show(line)
    show(f"The atlas has {_totals(state)}.")
