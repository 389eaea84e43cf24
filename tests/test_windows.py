import json
import sqlite3

import click
import pytest

import antmap
from antmap.cli import run, wildcards
from samples import write_files


def test_wildcards_are_expanded_in_sources_alone(tmp_path, monkeypatch, capfd):
    write_files(
        tmp_path, {"a.txt": "goat", "b[1].txt": "sheep", "top.md": "hen", "site/c.md": "cow", "site/d.txt": "pig"}
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wildcards, "is_windows", lambda: True)
    monkeypatch.setattr(click.core, "os", type("Windows", (), {**vars(click.core.os), "name": "nt"}))
    monkeypatch.setattr("sys.argv", ["antmap", "extract", "a.*", "b[1].txt", "site", "--exclude", "*.md"])
    assert run() == 0
    assert [json.loads(line)["text"] for line in capfd.readouterr().out.splitlines()] == ["goat", "sheep", "pig"]


def test_an_atlas_at_a_path_that_no_uri_could_name(atlas, tmp_path):
    path = f"/{tmp_path}/a #1?%41"  # two slashes, as in //server/share
    atlas.save(path)
    assert len(antmap.load(path).pages) == len(atlas.pages)


def test_an_atlas_that_cannot_be_opened_is_not_called_damaged(atlas, tmp_path, monkeypatch):
    atlas.save(tmp_path / "out")
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda _, **options: connect(tmp_path / "lost share/atlas", **options))
    with pytest.raises(antmap.AntmapError, match=r"^cannot open"):
        antmap.load(tmp_path / "out")
