"""What a run tells the user when it is done."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from antmap.cli.terminal import counted, show, show_table
from antmap.page import Skip
from antmap.result import Result

_KEYWORDS_SHOWN = 6
_NOTES_SHOWN = 5


def left_out_lines(skipped: Sequence[Skip], non_pages: Mapping[str, int], notes: Sequence[str]) -> list[str]:
    lines = list(notes[:_NOTES_SHOWN])
    if len(notes) > _NOTES_SHOWN:
        lines[-1:] = [f"... and {len(notes) - _NOTES_SHOWN} more such notes", notes[-1]]
    if skipped:
        reason, times = Counter(skip.reason for skip in skipped).most_common(1)[0]
        lines.append(f"{len(skipped):,} skipped{'' if times == len(skipped) else f'; {times:,} of them'}: {reason}")
    if non_pages:
        lines.append("Not pages: " + ", ".join(f"{kind} ({number:,})" for kind, number in sorted(non_pages.items())))
    return lines


def show_topics(result: Result) -> None:
    rows = []
    for topic in result.topics:
        if topic.subtopic is None:
            others = [keyword for keyword in topic.keywords if keyword.lower() not in topic.name.lower().split(", ")]
            rows.append((topic.topic, topic.pages, topic.name, ", ".join(others[:_KEYWORDS_SHOWN])))
    show_table(("Topic", "Pages", "Name", "More keywords"), rows)


def show_run(result: Result, folder: Path, seconds: float) -> None:
    show_topics(result)
    show()
    topics = sum(topic.subtopic is None for topic in result.topics)
    show(f"{counted(len(result.pages), 'page')} in {counted(topics, 'topic')}, in {seconds:.1f} s.")
    for line in left_out_lines(result.skipped, result.non_pages, result.notes):
        show(line)
    lists = "pages.csv and skipped.csv" if result.skipped else "pages.csv"
    show(f"Open {folder / 'map.html'} for the map; {lists} beside it list{'s' * (not result.skipped)} every page.")
