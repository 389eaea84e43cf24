"""What topics and pages say about each other, brought in line after any change."""

from collections import Counter

from antmap.result import Result, Topic


def tally(result: Result) -> None:
    """Count each topic's pages and links, drop topics that have no page left, and give pages their topics' names."""
    by_number: dict[tuple[int, int | None], Topic] = {(topic.topic, topic.subtopic): topic for topic in result.topics}
    ids = {page.id for page in result.pages}
    for topic in result.topics:
        topic.pages = topic.orphans = topic.links_inside = topic.links_outside = 0
        topic.typical_pages = [id for id in topic.typical_pages if id in ids]
    edges = result.contents.edges
    keys = [(page.topic, page.subtopic) for page in result.pages]
    for page, key in zip(result.pages, keys, strict=True):
        topic, part = by_number[page.topic, None], by_number[key]
        page.topic_name, page.subtopic_name = topic.name, "" if part is topic else part.name
        for holder in (topic,) if part is topic else (topic, part):
            holder.pages += 1
            holder.orphans += bool(len(edges.origins)) and not page.links_in
    ends = (map(keys.__getitem__, pages.tolist()) for pages in (edges.origins, edges.targets))
    for (origin, target), links in Counter(zip(*ends, strict=True)).items():
        for key, is_inside in {origin: origin == target, (origin[0], None): origin[0] == target[0]}.items():
            by_number[key].links_inside += links * is_inside
            by_number[key].links_outside += links * (not is_inside)
    kept = (topic for topic in result.topics if topic.pages)
    result.topics = sorted(kept, key=lambda topic: (topic.topic, -1 if topic.subtopic is None else topic.subtopic))
