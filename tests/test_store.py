import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import antmap
from antmap.store import tables
from samples import made_up_subjects, sentence, subject_rows, write_jsonl
from test_editing import assert_whole
from test_output import contents, snapshot

ATLASES = Path(__file__).parent / "atlases"
pytestmark = pytest.mark.filterwarnings("ignore:atlas.sqlite. new pages may be read otherwise")


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "atlas.sqlite")) as database, database:
        database.row_factory = sqlite3.Row
        return list(map(dict, database.execute(statement)))


def changed_share(before, after):
    starts = range(0, len(after), 4096)
    return sum(before[start : start + 4096] != after[start : start + 4096] for start in starts) / len(starts)


def test_an_edit_writes_what_it_changes_into_the_file_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("antmap.store.parts._PART_BYTES", 1 << 15)
    rows = made_up_subjects(4, 500)
    antmap.cluster(rows[1:], topics=4).save(tmp_path)
    file = tmp_path / "atlas.sqlite"
    for edit, most in (lambda atlas: atlas.rename(0, "Mine"), 0.02), (lambda atlas: atlas.add(rows[:1]), 0.2):
        before, inode = file.read_bytes(), file.stat().st_ino
        with antmap.editing(tmp_path) as atlas:
            edit(atlas)
        assert file.stat().st_ino == inode and 0 < changed_share(before, file.read_bytes()) < most
        del atlas


def test_edits_in_place_give_what_edits_in_memory_give(atlas, tmp_path):
    edits = [
        lambda atlas: atlas.add(subject_rows(20, ["music"]), source="more"),
        lambda atlas: atlas.merge(0, 1),
        lambda atlas: atlas.add(subject_rows(9, ["music"], seed=1), source="more", prune=True),
        lambda atlas: atlas.regroup(4),
    ]
    atlas.save(tmp_path / "stored")
    for edit in edits:
        edit(atlas)
        with antmap.editing(tmp_path / "stored") as stored:
            edit(stored)
    atlas.save(tmp_path / "whole")
    del stored
    for folder in "stored", "whole":
        execute(tmp_path / folder, "UPDATE history SET time = ''")
    assert contents(tmp_path / "stored") == contents(tmp_path / "whole")


def test_a_loaded_atlas_stays_as_it_was_while_others_edit_or_delete_it(atlas, tmp_path):
    atlas.save(tmp_path / "out")
    reader = antmap.load(tmp_path / "out")
    subprocess.run([sys.executable, "-m", "antmap", "regroup", tmp_path / "out", "--topics", "2"], check=True)
    assert len(antmap.load(tmp_path / "out").topics) == 2
    shutil.rmtree(tmp_path / "out")
    assert (reader.pages, reader.search("goat")) == (atlas.pages, atlas.search("goat"))
    assert reader.text("goats/0") == atlas.text("goats/0")


def test_a_hard_link_that_is_a_backup_is_not_edited(cli, atlas, tmp_path):
    atlas.save("out")
    os.link("out/atlas.sqlite", "backup.sqlite")
    cli("rename", "out", 0, "Mine")
    assert antmap.load("backup.sqlite").topics == atlas.topics != antmap.load("out").topics


def test_a_writer_that_died_in_its_transaction_leaves_the_old_atlas(atlas, tmp_path):
    atlas.save(tmp_path)
    script = (
        "import os, sqlite3, sys; database = sqlite3.connect(sys.argv[1]); database.execute('PRAGMA cache_size = 1');"
        "database.execute('DELETE FROM page_data'); database.execute('UPDATE arrays SET data = zeroblob(99999)');"
        "os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "atlas.sqlite"])
    assert (tmp_path / "atlas.sqlite-journal").exists()
    assert antmap.load(tmp_path).search("goat") == atlas.search("goat")


def test_an_edit_that_cannot_be_committed_can_be_saved_later(atlas, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "It is open in a spreadsheet")

    atlas.save(tmp_path)
    before = snapshot(tmp_path)
    loaded = antmap.load(tmp_path)
    loaded.merge(0, 1)
    with monkeypatch.context() as patch, pytest.raises(antmap.AntmapError, match="spreadsheet"):
        patch.setattr(Path, "rename", refuse)
        loaded.save(tmp_path)
    assert snapshot(tmp_path) == before
    loaded.save(tmp_path)
    assert len(antmap.load(tmp_path).topics) == 2


@pytest.mark.parametrize(
    ("damage", "arguments", "message"),
    [
        ("UPDATE arrays SET data = zeroblob(9) WHERE name = 'index.vectors'", ["search", "goat"], "checksum"),
        ("DELETE FROM arrays WHERE name GLOB 'model.centres.sums.*'", ["merge", 0, 1], "is missing"),
        ("UPDATE texts SET zstd = zeroblob(99)", ["show", "--page", "goats/0"], "a page's text"),
    ],
)
def test_damage_is_refused_by_the_commands_that_need_that_part(cli, farm, tmp_path, damage, arguments, message):
    cli("cluster", farm, "-o", "out")
    execute(tmp_path / "out", damage)
    assert cli("rename", "out", 0, "Mine")[0] == cli("export", "out", "rows.jsonl")[0] == 0
    status, _, errors = cli(arguments[0], "out", *arguments[1:])
    assert status == 1 and "is damaged" in errors and message in errors


def test_the_docs_name_all_that_is_stored(atlas, tmp_path):
    atlas.save(tmp_path)
    text = (Path(__file__).parents[1] / "docs/atlas-format.md").read_text("utf-8")
    names = [row["name"] for row in execute(tmp_path, "SELECT name FROM sqlite_master WHERE type != 'index'")]
    names += [row["key"] for row in execute(tmp_path, "SELECT key FROM about")]
    names += [".".join(row["name"].split(".")[:2]) for row in execute(tmp_path, "SELECT name FROM arrays")]
    assert set(names) <= set(re.findall(r"`([\w.]+)`", text))


@pytest.mark.parametrize("file", sorted(ATLASES.glob("format-*.sqlite")), ids=lambda file: file.stem)
def test_an_atlas_of_each_format_opens_whole_and_lives_on(file, tmp_path):
    shutil.copy(file, tmp_path / "atlas.sqlite")
    with antmap.editing(tmp_path) as atlas:
        assert (len(atlas.pages), len(atlas.skipped), len(atlas.subtopics)) == (60, 1, 2)
        first = atlas.pages[0]
        assert (atlas.topics[0].name, first.kept, first.links_in) == ("Farm and sky", {"owner": "a"}, 59)
        assert atlas.search("oven")[0].id.startswith("bread")
        assert atlas.add([sentence("bread", random.Random(1))]).labels == [atlas.labels[2]]
        atlas.regroup(2)
    assert_whole(antmap.load(tmp_path))


@pytest.fixture
def grown(tmp_path):
    """The first release made it from `subject_rows(20)` as "site", renamed and merged topics, and added music."""
    (tmp_path / "out").mkdir()
    shutil.copy(ATLASES / "grown-format-1.sqlite", tmp_path / "out/atlas.sqlite")
    return tmp_path / "out"


def test_format_1_is_carried_over_with_nothing_worked_out_anew(grown):
    def rows(table, order):
        lists = ("flags", "words", "similar", "kept", "keywords", "typical_pages")
        found = execute(grown, f"SELECT * FROM {table} ORDER BY {order}")
        return [{name: json.loads(cell) if name in lists else cell for name, cell in row.items()} for row in found]

    pages, topics = rows("pages", "position"), rows("topics", "rowid")
    for _ in "read", "written":
        with antmap.editing(grown) as atlas:
            assert [{name: getattr(page, name) for name in pages[0]} for page in atlas.pages] == pages
            assert [{name: getattr(topic, name) for name in topics[0]} for topic in atlas.state.topics] == topics
            assert [change.command for change in atlas.state.history] == ["regroup", "rename", "merge", "add"]
            atlas.predict(["goat milk"])
    assert execute(grown, "PRAGMA user_version") == [{"user_version": 2}]


def test_commands_that_read_leave_format_1_as_it_is(cli, grown, farm):
    before = snapshot(grown)
    for command, *more in ["show"], ["search", "violin"], ["export", "a.xlsx"], ["evaluate", "--by-folder"]:
        assert cli(command, grown, *more)[0] == 0
    assert "`antmap add` with the same sources" in cli("show", grown, "--page", "goats/0")[1]
    write_jsonl(farm, subject_rows(1, ["music", "bread"], seed=3))
    topics = {page.id: page.topic for page in antmap.load(grown).pages}
    predicted = [json.loads(line) for line in cli("predict", grown, farm)[1].splitlines()]
    assert [row["topic"] for row in predicted] == [topics["music/0"], topics["bread/0"]]
    assert snapshot(grown) == before


@pytest.mark.parametrize("edit", [["rename", 0, "New"], ["merge", 0, 3], ["regroup"], ["add", "farm.jsonl"]])
def test_format_1_takes_every_edit(cli, grown, tmp_path, edit):
    write_jsonl(tmp_path / "farm.jsonl", subject_rows(12, ["ships"]))
    status, output, _ = cli(edit[0], grown, *edit[1:])
    assert status == 0 and ("`antmap add` with the same sources" in output) == (edit == ["regroup"])
    atlas = antmap.load(grown)
    assert_whole(atlas)
    assert atlas.state.history[-1].command == edit[0] and atlas.pages[0].kept == {"owner": "a"}


def test_adding_its_sources_again_gives_format_1_its_texts(grown):
    with antmap.editing(grown) as atlas:
        pages = atlas.pages
        assert atlas.add(subject_rows(20), source="site").unchanged == 60
    assert (atlas.pages, atlas.text("stars/0")) == (pages, subject_rows(1)[1]["text"])


@given(st.lists(st.lists(st.text('a[]",\n\r\\é', max_size=5), max_size=3), max_size=5))
def test_lists_of_any_strings_are_stored_as_one_cell_each(cells):
    assert list(map(json.loads, tables.encoded(cells, tables.JSON))) == cells
