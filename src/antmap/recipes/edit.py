"""Renaming and merging topics. Neither moves a page on the map."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from antmap.errors import UsageError
from antmap.result import Result, Topic, find_topic
from antmap.tally import tally

_LONGEST_NAME = 200


def rename(result: Result, number: int | str, name: str) -> None:
    topic, name = find_topic(result.topics, number), " ".join(name.encode(errors="replace").decode().split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise UsageError(f"a name must have 1 to {_LONGEST_NAME} characters")
    topic.name, topic.is_renamed = name, True
    result.changes.append(f"topic {topic.number} renamed to {name}")
    tally(result)


def merge(result: Result, numbers: Sequence[int | str]) -> Topic:
    """The merged topic has the lowest of the numbers, and the parts live on as its subtopics."""
    parts = sorted(
        {topic.number: topic for topic in (find_topic(result.topics, n) for n in numbers)}.values(),
        key=lambda t: t.topic,
    )
    if len(parts) < 2 or any(part.subtopic is not None for part in parts):
        raise UsageError("merge takes two or more different topics, and no subtopics")
    named = next((part for part in parts if part.is_renamed), None)
    largest = sorted(parts, key=lambda part: -part.pages)

    def in_turn(lists: list[list[str]]) -> list[str]:
        return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists)))))

    merged = Topic(
        topic=parts[0].topic,
        name=named.name if named else ", ".join(in_turn([part.name.split(", ") for part in largest])[:3]),
        pages=0,
        keywords=in_turn([part.keywords for part in largest])[:10],
        typical_pages=in_turn([part.typical_pages for part in largest])[:5],
        is_renamed=named is not None,
    )
    joined = {part.topic for part in parts}
    leaves = dict.fromkeys(
        sorted(
            ((page.topic, page.subtopic) for page in result.pages if page.topic in joined),
            key=lambda k: (k[0], k[1] or 0),
        )
    )
    numbered = {leaf: number for number, leaf in enumerate(leaves)}
    subtopics = [
        replace(t, topic=merged.topic, subtopic=numbered[key])
        for t in result.topics
        if (key := (t.topic, t.subtopic)) in numbered
    ]
    for page in result.pages:
        if page.topic in joined:
            page.topic, page.subtopic = merged.topic, numbered[page.topic, page.subtopic]
    result.topics = [*(topic for topic in result.topics if topic.topic not in joined), merged, *subtopics]
    result.changes.append(f"topics {', '.join(part.number for part in parts)} merged")
    tally(result)
    return merged
