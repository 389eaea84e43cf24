"""The atlas as a file shows it: at an earlier revision, or at the present one."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from antmap.common.respelling import whole_number_in
from antmap.edit.apply.sheets import Row
from antmap.records.revisions import PageRow, TopicRow, checksum
from antmap.records.topics import NO_SUBTOPIC, TopicKey
from antmap.store.state import State

_SAME_TOPIC = 0.9  # of their pages together, an old topic and a new one have this share in common
_SAME_NUMBER = 0.5  # enough for a topic that also has its old number, where undo may have moved many pages
_RENUMBERING = frozenset(("merge", "split", "regroup"))


def main_key(key: TopicKey) -> TopicKey:
    return key[0], NO_SUBTOPIC


def _is_number(cell: str, number: int, column: str) -> bool:
    """Under `topic`, 3.0 is a subtopic."""
    return cell == str(number) or ((column == "subtopic" or cell.isdecimal()) and whole_number_in(cell) == number)


@dataclass(frozen=True, eq=False)
class Revision:
    number: int
    pages: dict[str, PageRow]  # also those that were added later
    topics: dict[TopicKey, TopicRow]
    state: State
    later: "Revision | None" = None  # the present one, unless this is it

    @property
    def present(self) -> "Revision":
        return self.later or self

    @cached_property
    def commands_since(self) -> frozenset[str]:
        """Since a revision that was undone, any number may have been given to another topic."""
        if self._is_undone:
            return _RENUMBERING
        return frozenset(change.command for change in self.state.history if change.revision > self.number)

    @cached_property
    def _is_undone(self) -> bool:
        return self.number > 0 and all(change.revision != self.number for change in self.state.history)

    @cached_property
    def ids_by_cell(self) -> dict[tuple[int | None, int | None], list[str]]:
        ids: dict[tuple[int | None, int | None], list[str]] = defaultdict(list)
        for id, page in self.pages.items():
            ids[page.x, page.y].append(id)
        return dict(ids)

    def named(self, cell: str) -> list[TopicKey]:
        return [key for key, topic in self.topics.items() if topic.is_named(cell)]

    def edited_cells(self, id: str, row: Row) -> Row:
        """Those of a page's cells that name another topic or subtopic than they did."""
        page = self.pages[id]
        edited = {}
        for column, key, number in ("topic", main_key(page.key), page.topic), ("subtopic", page.key, page.subtopic):
            if column in row and not _is_number(row[column], number, column):
                edited[column] = row[column]
            name = row.get(f"{column}_name")
            if name and not (key in self.topics and self.topics[key].is_named(name)):
                edited[f"{column}_name"] = name
        return edited

    def fits_page(self, id: str, row: Row) -> bool:
        """Whether a row has the cell that this page had, as far as it says."""
        page = self.pages[id]
        return all(whole_number_in(row[name]) == getattr(page, name) for name in ("x", "y") if name in row)

    def topic_matches(self, key: TopicKey, row: Row) -> list[bool]:
        """For each of a topic's cells that `apply` does not take in, whether it is as it was."""
        topic = self.topics[key]
        matches = [checksum(row[name]) == getattr(topic, name) for name in ("keywords", "typical_pages") if name in row]
        return [*matches, whole_number_in(row["pages"]) == topic.pages] if "pages" in row else matches

    def heir(self, key: TopicKey) -> TopicKey | None:
        """The present topic or subtopic that has taken the place of one, by itself or by a merge."""
        if "regroup" not in self.commands_since and key[1] == NO_SUBTOPIC:
            if key in self.present.topics:
                return key
            joined = {main_key(now) for now in self._whereabouts[key]}
            if "merge" in self.commands_since and len(joined) == 1:
                return self.twin(key) or joined.pop()
        return self.twin(key)

    def twin(self, key: TopicKey) -> TopicKey | None:
        """The present topic or subtopic that is the same as one was."""
        if self.commands_since.isdisjoint(_RENUMBERING):
            return key if key in self.present.topics else None
        shared = self._whereabouts[key]
        size = sum(count for now, count in shared.items() if now[1] == NO_SUBTOPIC)
        overlap = {now: both / (size + self._sizes[now] - both) for now, both in shared.items()}
        if self._is_undone and overlap.get(key, 0) > _SAME_NUMBER:
            return key
        alike = [now for now in overlap if overlap[now] >= _SAME_TOPIC]
        return min(alike, key=lambda now: (now != key, now), default=None)

    @cached_property
    def _whereabouts(self) -> dict[TopicKey, Counter[TopicKey]]:
        """For each topic and subtopic, how many of its pages are now in each."""
        added = {id for change in self.state.history if change.revision > self.number for id in change.added}
        staying = (id for id in self.present.pages if id not in added)
        whereabouts: dict[TopicKey, Counter[TopicKey]] = defaultdict(Counter)
        for (was, now), count in Counter((self.pages[id].key, self.present.pages[id].key) for id in staying).items():
            for key in {was, main_key(was)}:
                whereabouts[key].update(dict.fromkeys((now, main_key(now)), count))
        return whereabouts

    @cached_property
    def _sizes(self) -> Counter[TopicKey]:
        return sum((now for key, now in self._whereabouts.items() if key[1] == NO_SUBTOPIC), Counter())


def revisions(state: State) -> Iterator[Revision]:
    """The present one, and then each that the atlas has left, the latest first."""
    columns = (getattr(state.pages, name).tolist() for name in PageRow._fields)
    pages = dict(zip(state.pages.id, map(PageRow, *columns), strict=True))
    topics = {topic.key: TopicRow.of(topic) for topic in state.topics}
    present = Revision(state.revision, pages, topics, state)
    yield present
    seen = {state.revision}
    for step in reversed(state.steps):
        page_rows, topic_rows = step.rows()
        pages = pages | page_rows
        topics = {key: row for key, row in (topics | topic_rows).items() if row}
        if step.revision not in seen:
            seen.add(step.revision)
            yield Revision(step.revision, pages, topics, state, present)
