"""What an edited file asks for, and which of its rows stand in the way."""

from collections import Counter, defaultdict

from antmap.common.wording import first_few
from antmap.edit.apply.revision import Revision, main_key
from antmap.edit.apply.rows import PageFinder, Refusal, dated_rows, likeliest_part, topic_of
from antmap.edit.apply.sheets import PLACE_COLUMNS, Row, Sheet
from antmap.edit.apply.targets import Target, Targets, agreed, typed_name
from antmap.records.topics import TopicKey, name_key
from antmap.store.state import State

_MOST_NAMED = 20  # rows for each reason, and reasons; more would bury the message
_FOREIGN = "drawn from another atlas or clustering, or sorted in only some columns"


class Plan:
    def __init__(self, state: State, sheets: list[Sheet]) -> None:
        self.names: dict[TopicKey, str] = {}
        self.moves: dict[str, Target] = {}  # by id
        self.emptied: list[str] = []  # the rows whose topic or name was deleted, and no other given
        self._topics = {topic.key: topic for topic in state.topics}
        self._given_names: dict[TopicKey, str] = {}  # also those that the atlas has already
        self._given_targets: dict[str, Target] = {}
        self._unknown_topics: list[tuple[str, TopicKey | None, str]] = []
        self._refused: dict[str, list[str]] = defaultdict(list)
        # Topics first, as pages may use their new names.
        for sheet, revision, rows, is_drawn in dated_rows(state, sorted(sheets, key=lambda sheet: sheet.is_of_pages)):
            if sheet.is_of_pages:
                self._read_pages(revision, rows, is_drawn)
            else:
                self._read_topics(revision, rows, has_subtopics="subtopic" in sheet.columns)
        self._check_unknown_topics()

    @property
    def refusals(self) -> str:
        """One line; empty if the file can be applied."""
        reasons = []
        for reason, rows in sorted(self._refused.items(), key=lambda item: -len(item[1])):
            named = list(dict.fromkeys(rows))
            count = f" ({len(named):,} rows)" if len(named) > _MOST_NAMED else ""
            reasons.append(f"{first_few(named, _MOST_NAMED)}{count}: {reason}")
        return "; ".join(reasons[:_MOST_NAMED]) + "; ..." * (len(reasons) > _MOST_NAMED)

    def _read_topics(self, revision: Revision, rows: list[Row], has_subtopics: bool) -> None:
        counts = Counter(map(topic_of, rows))
        for row in rows:
            numbers = ".".join(row[name] for name in ("topic", "subtopic") if name in row)
            label = f"topic {numbers or repr(row.get('name'))}"
            key = topic_of(row)
            if key and not has_subtopics and (counts[key] > 1 or "keywords" in row):
                key = likeliest_part(revision, key, row)
            try:
                if "name" not in row:
                    self.emptied += [label] if numbers else []
                elif key is None or key not in revision.topics:
                    self._unknown_topics.append((label, key, row["name"]))
                elif not revision.topics[key].is_named(row["name"], in_any_case=False):
                    self._rename(revision, key, row)
            except Refusal as refusal:
                self._refused[str(refusal)].append(label)

    def _rename(self, revision: Revision, key: TopicKey, row: Row) -> None:
        matches = revision.topic_matches(key, row)
        if 2 * sum(matches) < len(matches):
            raise Refusal(f"its pages and keywords are not those of revision {revision.number}, so it was {_FOREIGN}")
        name = typed_name(row["name"])
        changed = Refusal(f"edited, and also changed in the atlas since revision {revision.number}")
        twin = revision.twin(key)
        if twin is None:
            raise changed
        if self._given_names.setdefault(twin, name) != name:
            raise Refusal("two rows give it different names")
        topic = self._topics[twin]
        if topic.name != name:
            # A name that only followed the topic's pages is nobody's edit.
            is_given = topic.is_renamed or "name" in revision.commands_since
            if is_given and revision.present.topics[twin].name != revision.topics[key].name:
                raise changed
            self.names[twin] = name

    def _read_pages(self, revision: Revision, rows: list[Row], is_drawn: bool) -> None:
        find = PageFinder(revision)
        declared = {key: name for _, key, name in self._unknown_topics if key}
        targets = Targets(revision, self._given_names, declared)
        for row in rows:
            given = {column: row[column] for column in PLACE_COLUMNS if column in row}
            label = repr(row["id"]) if "id" in row else "a row without an id"
            if not given:
                self.emptied += [label] if "id" in row else []
                continue
            try:
                ids = find(row)
                if not ids:
                    raise Refusal("no page has this id")
                # An id that could be several pages' does no harm in a row that is right for one of them.
                edits = [revision.edited_cells(id, row) if is_drawn else given for id in ids]
                if not all(edits):
                    continue
                if len(ids) > 1:
                    raise Refusal(f"a spreadsheet has respelled the id, which may be {first_few(ids)}")
                if not revision.fits_page(ids[0], row):
                    raise Refusal(f"x and y are not those of revision {revision.number}, so it was {_FOREIGN}")
                self._move(revision, ids[0], targets.of(revision.pages[ids[0]].topic, edits[0]))
            except Refusal as refusal:
                self._refused[str(refusal)].append(label)

    def _move(self, revision: Revision, id: str, target: Target) -> None:
        was = revision.pages[id]
        now = revision.present.pages.get(id)
        if now is None:
            raise Refusal(f"edited, but removed from the atlas since revision {revision.number}")
        both = agreed(self._given_targets.get(id, target), target)
        if both is None:
            raise Refusal("two rows give it different topics")
        self._given_targets[id] = both
        if both in (now.key, main_key(now.key)):
            return
        is_regrouped = "regroup" in revision.commands_since and revision.twin(main_key(was.key)) != main_key(now.key)
        if now.key != was.key or is_regrouped:
            raise Refusal(f"edited, and also changed in the atlas since revision {revision.number}")
        self.moves[id] = both

    def _check_unknown_topics(self) -> None:
        """A row that the user added for a new topic is fine, if a page goes there."""
        targets = set(self._given_targets.values())
        used = {name_key(to if isinstance(to, str) else self._topics[to].name) for to in targets}
        for label, _, name in self._unknown_topics:
            if name_key(name) not in used:
                self._refused["there is no such topic, and no page's row gives it a page"].append(label)
