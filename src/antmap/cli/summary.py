"""What a run tells the user when it is done."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from antmap.cli.terminal import show, show_table
from antmap.common.page import Skip
from antmap.common.wording import counted, first_few
from antmap.records.outcomes import Growth
from antmap.records.topics import Topic

if TYPE_CHECKING:
    from antmap.store.state import State

_KEYWORDS_SHOWN = 6  # as many as fit on a line beside the name
_NOTES_SHOWN = 5  # a folder of tables has a note for each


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


def show_run(state: "State", folder: Path, seconds: float) -> None:
    show_topics(state.main_topics)
    show()
    show(f"{_totals(state)}, in {seconds:.1f} s.")
    if flags := Counter(flag for flags in state.pages.flags for flag in flags):
        show("Flagged: " + ", ".join(f"{flag} ({number:,})" for flag, number in flags.most_common()))
    for line in left_out_lines(state.skipped, state.non_pages, state.all_notes):
        show(line)
    show(
        f"The map is {folder / 'map.html'}; pages.csv{' and skipped.csv lie' if state.skipped else ' lies'} beside it."
    )
    show(f"For a workbook to review: antmap export {shlex.quote(str(folder))} audit.xlsx")


def show_growth(growth: Growth, state: "State") -> None:
    counts = {"added": len(growth.added), "updated": len(growth.updated), "removed": len(growth.removed)}
    show(", ".join(f"{number:,} {what}" for what, number in (counts | {"unchanged": growth.unchanged}).items()) + ".")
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
    for line in left_out_lines(growth.skipped, {}, growth.notes):
        show(line)
    show(f"The atlas has {_totals(state)}.")
