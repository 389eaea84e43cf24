import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

import antmap
from samples import html, read_csv, subject_rows, write_files

FILES = ["atlas.sqlite", "map.html", "map.png", "pages.csv", "skipped.csv", "topics.csv"]


def snapshot(folder):
    """All files but the locks and those for undo."""
    return {
        path.name: path.read_bytes()
        for path in folder.iterdir()
        if not path.name.startswith((".antmap-lock", ".antmap-undo"))
    }


def contents(folder):
    """The drawn files and the atlas's rows, without the random token for undo, and what it remembers of old files."""
    with closing(sqlite3.connect(folder / "atlas.sqlite")) as database:
        rows = [line for line in database.iterdump() if "'undo'" not in line and '"steps"' not in line]
    return snapshot(folder) | {"atlas.sqlite": sorted(rows)}


def test_saved_atlas_loads_whole_and_draws_the_same_files(atlas, tmp_path):
    atlas.save(tmp_path / "one")
    loaded = antmap.load(tmp_path / "one")
    assert (loaded.pages, loaded.topics, loaded.labels) == (atlas.pages, atlas.topics, atlas.labels)
    loaded.save(tmp_path / "two")
    assert sorted(snapshot(tmp_path / "one")) == FILES
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    assert len(Image.open(tmp_path / "one/map.png").getcolors(1 << 24)) > 10


def test_csv_files_suit_a_spreadsheet(tmp_path):
    rows = [{"id": "-1", "title": '=HYPERLINK("x")', "text": "goat"}, {"id": "@2", "text": ""}]
    antmap.cluster(rows).save(tmp_path)
    assert (tmp_path / "pages.csv").read_text("utf-8").splitlines()[0] == (
        "\ufeffid,url,title,topic,topic_name,subtopic,subtopic_name,confidence,x,y,"
        "language,date,word_count,duplicate_of,flags,source,site,published,kind,translation_of,revision"
    )
    [page] = read_csv(tmp_path / "pages.csv")
    assert (page["id"], page["title"]) == ("'-1", '\'=HYPERLINK("x")')
    assert read_csv(tmp_path / "skipped.csv") == [{"id": "'@2", "reason": "has no words", "source": "python"}]


def test_an_edited_file_is_moved_aside_and_others_are_left(atlas, tmp_path):
    atlas.save(tmp_path)
    write_files(tmp_path, {"notes.txt": "mine"})
    for notes, aside in ("first", "pages.edited.csv"), ("second", "pages.edited-2.csv"):
        (tmp_path / "pages.csv").write_text(notes)
        with pytest.warns(antmap.AntmapWarning, match=aside):
            atlas.save(tmp_path)
    kept = {name: data for name, data in snapshot(tmp_path).items() if name not in FILES}
    assert kept == {"notes.txt": b"mine", "pages.edited.csv": b"first", "pages.edited-2.csv": b"second"}


@pytest.mark.parametrize("name", ["pages.csv", "atlas.sqlite"])
def test_a_file_that_antmap_did_not_write_is_never_lost(atlas, tmp_path, name):
    write_files(tmp_path, {name: "mine"})
    with pytest.raises(antmap.AntmapError, match=name):
        atlas.save(tmp_path)
    assert snapshot(tmp_path) == {name: b"mine"}
    with pytest.warns(antmap.AntmapWarning):
        atlas.save(tmp_path, overwrite=True)
    assert (tmp_path / name.replace(".", ".edited.")).read_text() == "mine"


def test_an_atlas_of_other_sources_needs_overwrite(cli, farm, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    namesake = shutil.copy(farm, tmp_path / "elsewhere")
    assert cli("cluster", farm)[0] == cli("cluster", farm, "--topics", 2)[0] == 0
    status, _, errors = cli("cluster", namesake)
    assert status == 1 and "other sources (farm.jsonl)" in errors
    assert cli("cluster", namesake, "--overwrite")[0] == 0


def test_other_texts_from_python_are_other_sources(atlas, tmp_path):
    atlas.save(tmp_path)
    with pytest.raises(antmap.AntmapError, match="other sources"):
        antmap.cluster(subject_rows(5)).save(tmp_path)


@pytest.mark.parametrize("step", range(11))
def test_an_interrupt_at_any_rename_leaves_one_whole_output(atlas, tmp_path, monkeypatch, step):
    newer = antmap.cluster(subject_rows(20), topics=2)
    atlas.save(tmp_path / "out")
    newer.save(tmp_path / "new")
    before, calls, real = contents(tmp_path / "out"), iter(range(100)), Path.replace

    def rename(path, target):
        if next(calls) == step:
            raise KeyboardInterrupt
        return real(path, target)

    monkeypatch.setattr(Path, "rename", rename)
    monkeypatch.setattr(Path, "replace", rename)
    with pytest.raises(KeyboardInterrupt):
        newer.save(tmp_path / "out")
    assert contents(tmp_path / "out") == (before if step <= 5 else contents(tmp_path / "new"))


def test_a_failed_run_leaves_the_earlier_output(cli, farm, tmp_path):
    cli("cluster", farm)
    before = snapshot(tmp_path / "antmap-out")
    farm.write_text("")
    assert cli("cluster", farm)[0] == 1
    assert snapshot(tmp_path / "antmap-out") == before


@pytest.mark.parametrize("output", ["site/out", "site"])
def test_own_output_is_never_read(cli, tmp_path, output):
    write_files(tmp_path / "site", {"a.html": html(), "b.html": html("Sheep")})
    cli("cluster", "site", "-o", output)
    shutil.copy(tmp_path / output / "map.html", tmp_path / "site/copy.html")
    (tmp_path / output / "map.html").write_text(html("Edited"))
    for _ in range(2):
        assert cli("cluster", "site", "-o", output)[0] == 0
        atlas = antmap.load(output)
        assert ([page.id for page in atlas.pages], atlas.skipped) == (["a.html", "b.html"], [])


def test_a_newer_or_damaged_atlas_is_refused(atlas, tmp_path):
    atlas.save(tmp_path)
    file = tmp_path / "atlas.sqlite"
    data = file.read_bytes()
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(antmap.AntmapError, match="format 99"):
        antmap.load(tmp_path)
    file.write_bytes(data[: len(data) // 2])
    with pytest.raises(antmap.AntmapError, match="damaged"):
        antmap.load(tmp_path)


def test_output_holds_no_path_and_no_password(cli, tmp_path):
    write_files(
        tmp_path / "site",
        {"t.csv": "url,text\nhttps://ann:hunter2@farm.example/,goat ftp://ann:hunter2@farm.example/\n", "x.json": "{"},
    )
    cli("cluster", tmp_path / "site", tmp_path / "site/t.csv")
    for data in snapshot(tmp_path / "antmap-out").values():
        assert str(tmp_path).encode() not in data and b"hunter2" not in data
