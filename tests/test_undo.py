import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

import antmap
from samples import SUBJECTS, sentence, subject_rows, write_files, write_jsonl
from test_editing import assert_whole, places
from test_output import contents, snapshot
from test_store import ATLASES


def test_each_kind_of_change_is_listed_and_taken_back(cli, farm, tmp_path):
    cli("cluster", farm, "-o", "out", "--topics", 3)
    write_jsonl(farm, [{"id": "goats/0", "text": "goat milk"}, *subject_rows(20)[2:], *subject_rows(12, ["music"])])
    edits = [["rename", "out", 0, "Mine"], ["add", "out", farm, "--prune"], ["merge", "out", 1, 2], ["regroup", "out"]]
    states = []
    for edit in edits:
        states.append(contents(tmp_path / "out"))
        assert cli(*edit)[0] == 0
    changes = json.loads(cli("history", "out", "--json")[1])
    assert [change["command"] for change in changes] == [edit[0] for edit in edits]
    assert (len(changes[1]["added"]), changes[1]["updated"], changes[1]["removed"]) == (12, ["goats/0"], ["stars/0"])
    assert changes[0]["time"].startswith("20") and "Removed (1): stars/0" in cli("history", "out")[1]

    states.append(contents(tmp_path / "out"))
    cli("cluster", farm, "-o", "out", "--overwrite")
    for summary in ["a new clustering", *(change["summary"] for change in reversed(changes))]:
        assert cli("undo", "out")[:2] == (0, f"Took back: {summary}.\n")
        assert contents(tmp_path / "out") == states.pop()
    status, _, errors = cli("undo", "out")
    assert status == 1 and "nothing to take back" in errors
    assert not list(tmp_path.glob("out/.antmap-undo*"))


def test_ten_changes_can_be_taken_back_and_their_files_can_be_deleted(cli, atlas, tmp_path):
    for number in range(13):
        atlas.rename(0, f"Name {number}")
        if number % 4 == 3:
            atlas.save("out")
    atlas.save("out")
    shutil.copytree("out", "bare", ignore=shutil.ignore_patterns(".antmap-*"))
    assert [cli("undo", "out")[0] for _ in range(11)] == [0] * 10 + [1]
    assert antmap.load("out").topics[0].name == "Name 2"
    assert "no longer kept" in cli("undo", "bare")[2]
    assert cli("rename", "bare", 0, "New")[0] == cli("undo", "bare")[0] == 0


def test_undo_in_python_goes_through_unsaved_and_saved_changes(atlas, tmp_path):
    pages = atlas.pages
    atlas.merge(0, 1)
    atlas.save(tmp_path)
    atlas.rename(0, "Mine")
    assert [atlas.undo().command, atlas.undo().command] == ["rename", "merge"]
    assert atlas.pages == pages and len(antmap.load(tmp_path).topics) == 2
    atlas.rename(2, "Other")
    atlas.save(tmp_path)
    with antmap.editing(tmp_path) as stored:
        assert stored.undo().summary == "topic 2 renamed to Other"
    assert (stored.pages, stored.history()) == (pages, [])


def test_an_add_that_only_brings_later_dates_goes_back_with_the_change_before_it(tmp_path):
    def rows(day):
        return [row | {"date": f"2024-01-{day:02}"} for row in subject_rows(5)]

    antmap.cluster(rows(1), source="site").save(tmp_path)
    before = contents(tmp_path)
    for edit in (
        lambda atlas: atlas.rename(0, "Mine"),
        lambda atlas: atlas.add(rows(2), source="site"),
        antmap.Atlas.undo,
    ):
        with antmap.editing(tmp_path) as atlas:
            edit(atlas)
    assert contents(tmp_path) == before


def test_an_added_page_that_is_taken_back_is_gone_from_the_folder(atlas, tmp_path):
    atlas.add(["Zorblax takeover"])
    atlas.save(tmp_path)
    with antmap.editing(tmp_path) as stored:
        stored.undo()
    assert not any(b"orblax" in path.read_bytes() for path in tmp_path.iterdir())


def test_the_first_edit_of_format_1_can_be_taken_back(cli, tmp_path):
    shutil.copy(ATLASES / "grown-format-1.sqlite", tmp_path / "atlas.sqlite")
    pages = antmap.load(tmp_path).pages
    assert cli("merge", tmp_path, 0, 3)[0] == cli("undo", tmp_path)[0] == 0
    assert antmap.load(tmp_path).pages == pages
    assert "no longer kept" in cli("undo", tmp_path)[2]


def test_a_damaged_file_for_undo_changes_nothing(cli, atlas, tmp_path):
    atlas.rename(0, "Mine")
    atlas.save("out")
    before = snapshot(tmp_path / "out")
    [step] = tmp_path.glob("out/.antmap-undo-*")
    step.write_bytes(step.read_bytes()[:5000])
    assert "is damaged" in cli("undo", "out")[2] and snapshot(tmp_path / "out") == before
    with closing(sqlite3.connect(tmp_path / "out/atlas.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert (
        cli("rename", "out", 0, "Other")[0]
        == cli("add", "out", write_jsonl(tmp_path / "a.jsonl", [{"text": "goat"}]))[0]
        == 0
    )


class World:
    """A folder and a table without ids, and a plain model of the texts that their atlas must have."""

    def __init__(self, seed, root):
        self.draw = random.Random(seed)
        self.root = root
        self.count = 0
        self.sources = {"site": self.new_texts(12), "rows.jsonl": self.new_texts(12)}
        self.expected = {}

    def new_texts(self, count):
        subject = self.draw.choice([None, None, "music", "ships"])
        self.count += count
        numbers = range(self.count - count, self.count)
        return {f"{n}.txt": f"{sentence(subject or list(SUBJECTS)[n % 3], self.draw)} mark{n}" for n in numbers}

    def change(self, name):
        texts = {
            key: text for n, (key, text) in enumerate(self.sources[name].items()) if n < 3 or self.draw.random() < 0.8
        }
        for key in self.draw.sample(sorted(texts), self.draw.choice([0, 0, 2])):
            [texts[key]] = self.new_texts(1).values()
        self.sources[name] = texts | self.new_texts(self.draw.choice([0, 1, 10]))

    def write(self, name, *, fails=False):
        """Returns the texts that can be read, by what identifies each, and the keys of those that cannot."""
        texts = self.sources[name]
        broken = list(texts)[2:3] * fails
        if name == "site":
            shutil.rmtree(self.root / name, ignore_errors=True)
            write_files(self.root / name, texts | dict.fromkeys(broken, ""))
            return {key: text for key, text in texts.items() if key not in broken}, broken
        rows = self.draw.sample([text for key, text in texts.items() if key not in broken], len(texts) - fails)
        (self.root / name).write_text(
            "".join(json.dumps({"text": text}) + "\n" for text in rows) + '{"text": "cut' * fails
        )
        return {text: text for text in rows}, list(self.expected.get(name, ())) * fails

    def read(self, name, *, prune=False, fails=False):
        readable, unreadable = self.write(name, fails=fails)
        old = self.expected.get(name, {})
        self.expected = self.expected | {
            name: {key: old[key] for key in old if key in unreadable or not prune} | readable
        }
        return self.root / name


@pytest.mark.filterwarnings("ignore::antmap.AntmapWarning")
@pytest.mark.parametrize("seed", range(8))
def test_no_run_of_changes_loses_doubles_or_moves_a_page(seed, tmp_path):
    world = World(seed, tmp_path)
    draw, out = world.draw, tmp_path / "out"
    antmap.cluster(antmap.read([world.read(name) for name in world.sources]), topics=3).save(out)
    earlier = []
    for _ in range(12):
        action = draw.choice(["add"] * 4 + ["rename", "merge", "regroup"] + ["undo"] * 2 * bool(earlier))
        was = world.expected, contents(out)
        with antmap.editing(out) as atlas:
            before = {atlas.text(id): place[3:] for id, place in places(atlas).items()}
            changes = len(atlas.history())
            if action == "add":
                name, prune = draw.choice(list(world.sources)), draw.random() < 0.6
                world.change(name)
                atlas.add(antmap.read(world.read(name, prune=prune, fails=draw.random() < 0.3)), prune=prune)
            elif action == "undo":
                atlas.undo()
            elif action == "rename":
                atlas.rename(draw.choice(atlas.topics).topic, f"Name {draw.random()}")
            elif action == "merge" and len(atlas.topics) > 1:
                atlas.merge(*(topic.topic for topic in draw.sample(atlas.topics, 2)))
            else:
                atlas.regroup(3)
                before = {}
        if action == "undo":
            world.expected, rows = earlier.pop()
            assert contents(out) == rows
        else:
            earlier = [*earlier, was][-10:] if len(atlas.history()) > changes else earlier
            assert all(before.get(atlas.text(id), place[3:]) == place[3:] for id, place in places(atlas).items())
        assert_whole(atlas)
        expected = [text for texts in world.expected.values() for text in texts.values()]
        assert sorted(atlas.text(page.id) for page in atlas.pages) == sorted(expected)
