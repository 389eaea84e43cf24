"""What only a large atlas does, on small ones that count as large: copies of columns, and storing before drawing."""

import json
import shutil

import pytest

import antmap
from antmap.common.files import DRAWN_FILES
from antmap.records.pages import Pages
from samples import made_up_subjects, subject_rows
from test_store import ATLASES, execute


@pytest.fixture
def rows():
    pages = made_up_subjects(4, 50)
    return [
        row | {"title": f"Page {number} | The Site", "url": f"https://www.site.example/pages/caf%C3%A9-{number}/"}
        for number, row in enumerate(pages)
    ]


@pytest.fixture
def atlas(rows, tmp_path, monkeypatch):
    """It is saved in `out`."""
    monkeypatch.setattr("antmap.store.column_copies.LARGE", 50)
    monkeypatch.setattr("antmap.store.queries._FEW_ROWS", 0.1)
    monkeypatch.setattr("antmap.store.parts._PART_BYTES", 1001)  # rows and numbers then lie across parts
    monkeypatch.setattr("antmap.common.arrays.row_blocks.__defaults__", (64,))
    atlas = antmap.cluster(rows, topics=4)
    atlas.save(tmp_path / "out")
    return atlas


def has_copies(folder):
    return bool(execute(folder, "SELECT 1 FROM about WHERE key = 'has_column_copies'"))


def columns(folder):
    pages = antmap.load(folder).state.pages
    return {name: getattr(pages, name).tolist() for name in Pages.__dataclass_fields__}


def assert_copies_agree(folder):
    bare = shutil.copytree(folder, folder.with_name("bare"), dirs_exist_ok=True)
    execute(bare, "DELETE FROM about WHERE key = 'has_column_copies'")
    assert has_copies(folder) and columns(folder) == columns(bare)
    assert antmap.load(folder).state.own_titles().tolist() == antmap.load(bare).state.own_titles().tolist()


def test_copies_and_files_follow_every_edit_and_undo(cli, atlas, farm, tmp_path):
    out = tmp_path / "out"
    page = atlas.pages[0]
    edits = [
        ("rename", out, 0, "Mine"),
        ("move", out, page.id, "--to", (page.topic + 1) % 4),
        ("add", out, farm),
        ("remove", out, page.id),
        ("merge", out, 0, 1),
    ]
    earlier = []
    for edit in edits:
        earlier.append((columns(out), [(out / name).read_bytes() for name in DRAWN_FILES]))
        assert cli(*edit)[0] == 0
        assert_copies_agree(out)
    for before in reversed(earlier):
        assert cli("undo", out)[0] == 0
        assert_copies_agree(out)
        assert (columns(out), [(out / name).read_bytes() for name in DRAWN_FILES]) == before
    assert b"goats/1" not in (out / "atlas.sqlite").read_bytes()
    assert "nothing to take back" in cli("undo", out)[2]


def test_a_move_that_reads_only_some_rows_is_the_move_that_loads_them_all(atlas, tmp_path, monkeypatch):
    def moved():
        loaded = antmap.load(tmp_path / "out")
        done = loaded.move(loaded.topics[0].typical_pages[:3], 1)
        return done, loaded.pages, loaded.topics, loaded.subtopics

    expected = moved()
    monkeypatch.setattr("antmap.records.index._MANY_COUNTS", 0)
    monkeypatch.setattr("antmap.records.index._MOST_SCANS", 1000)
    monkeypatch.setattr("antmap.store.stored_arrays._NEAR_ROWS", 300)
    monkeypatch.setattr("antmap.edit.forgetting._PAGES_TRIED_FIRST", 2)
    assert moved() == expected


def test_an_edit_and_its_undo_are_made_in_the_file_itself(cli, atlas, tmp_path):
    file = tmp_path / "out/atlas.sqlite"
    with file.open("rb") as held:
        for command in ("rename", "out", 0, "Mine"), ("undo", "out"):
            assert cli(*command)[0] == 0
            held.seek(0)
            assert held.read() == file.read_bytes()


def test_the_table_counts_when_another_program_has_written_to_it(atlas, tmp_path):
    execute(tmp_path / "out", "UPDATE page_data SET title = 'Changed' WHERE key = 1")
    assert columns(tmp_path / "out")["title"][0] == "Changed"
    assert antmap.load(tmp_path / "out").search("changed")[0].title == "Changed"


@pytest.mark.parametrize("kept", [199, 10])
def test_no_copy_keeps_a_removed_page(cli, atlas, tmp_path, kept):
    gone = [page for page in atlas.pages if page.title == "Page 199 | The Site"] + atlas.pages[kept:199]
    assert cli("remove", "out", *(page.id for page in gone))[0] == 0
    assert has_copies(tmp_path / "out") == (kept == 199)
    assert b"page 199" not in (tmp_path / "out/atlas.sqlite").read_bytes().lower()


def test_a_change_that_cannot_be_drawn_is_stored_and_says_so(cli, atlas, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("antmap.report.drawn.write_tables", fail)
        status, _, errors = cli("rename", "out", 0, "Mine")
    assert status == 1 and "the change is stored" in errors and "No space" in errors
    assert antmap.load("out").topics[0].name == "Mine"
    assert not any((tmp_path / "out" / name).exists() for name in DRAWN_FILES)
    assert cli("undo", "out")[0] == 0 and all((tmp_path / "out" / name).exists() for name in DRAWN_FILES)


def test_a_first_search_in_the_file_finds_what_later_ones_do(atlas, tmp_path):
    words = atlas.topics[0].keywords[:2]
    atlas.search("first")
    for query in {"words": " ".join(words)}, {"words": f"unheard {words[0]}"}, {"like": atlas.pages[3].id}:
        first = antmap.load(tmp_path / "out").search(**query)
        assert len(first) == 10 and first == atlas.search(**query)
    for title in "page 7", "Page 7 - the site":
        assert antmap.load(tmp_path / "out").search(title)[0].title == "Page 7 | The Site"


def test_a_first_prediction_finds_the_pages_that_later_ones_do(atlas, rows, tmp_path):
    new = [
        {"id": "copy", "title": rows[5]["title"], "text": rows[5]["text"]},
        {"id": "near", "title": rows[6]["title"], "text": rows[6]["text"] + " more"},
        {"url": "http://site.example/pages/café-7", "title": rows[7]["title"], "text": rows[7]["text"] + " more"},
        subject_rows(1)[0],
    ]
    atlas.predict(rows, source="others")
    later = atlas.predict(new, source="more")
    assert [one.flags for one in later[:3]] == [["duplicate"], ["near-duplicate"], []]
    assert [antmap.load(tmp_path / "out").predict([row], source="more")[0] for row in new] == later


@pytest.mark.filterwarnings("ignore:atlas.sqlite. new pages may be read otherwise")
def test_format_1_gets_its_copies_with_an_edit(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("antmap.store.column_copies.LARGE", 50)
    (tmp_path / "out").mkdir()
    shutil.copy(ATLASES / "format-1.sqlite", tmp_path / "out/atlas.sqlite")
    [hit] = json.loads(cli("search", "out", "oven", "--limit", 1, "--json")[1])
    assert cli("move", "out", hit["id"], "--to", 0)[0] == 0
    assert_copies_agree(tmp_path / "out")
    assert cli("undo", "out")[0] == 0 and antmap.load("out").search("oven")[0].topic == hit["topic"]
