import json
import re
import shutil
import subprocess
import sys
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient

import antmap
from antmap.common.files import DRAWN_FILES
from antmap.server import create_app
from antmap.server.redraw import Redrawer
from samples import made_up_subjects, read_csv, subject_rows

URL = "http://localhost:8000"


class Tab:
    """Sends what the map's scripts send."""

    def __init__(self, client):
        self.client = client
        self.data = json.loads(re.search(r'id="data">(.*?)</script>', client.get("/").text)[1])
        self.version = self.data["editing"]["version"]
        self.headers = {"Origin": str(client.base_url).rstrip("/"), "X-Antmap-Token": self.data["editing"]["token"]}

    def send(self, route, **fields):
        answer = self.client.post(f"/edit/{route}", json={"version": self.version, **fields}, headers=self.headers)
        self.version = answer.json().get("editing", {}).get("version", self.version)
        return answer

    def edit(self, route, **fields):
        return self.send(route, **fields).raise_for_status().json()


@pytest.fixture
def out(atlas, tmp_path):
    atlas.save(tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def open_tab(monkeypatch):
    """On a server whose files are never drawn, as if all its processes were killed after each answer."""
    monkeypatch.setattr(Redrawer, "start", lambda _: None)
    return lambda out, **options: Tab(TestClient(create_app(out, edit=True, **options), base_url=URL))


def contents(atlas):
    return atlas.pages, atlas.topics, atlas.subtopics, atlas.history(), atlas.state.revision


def test_edits_are_stored_as_those_of_the_methods_and_can_be_undone_anywhere(open_tab, cli, tmp_path):
    antmap.cluster(made_up_subjects(4, 80), topics=4).save("out")
    tab = open_tab("out")
    ids = tab.data["id"]
    expected = antmap.load(shutil.copytree("out", "twin"))
    edits = [
        ("rename", {"topic": "0", "name": "Mine"}, lambda: expected.rename(0, "Mine")),
        ("move", {"pages": [0, 1], "to": "2"}, lambda: expected.move(ids[:2], 2)),
        ("move", {"pages": [5], "new": "New"}, lambda: expected.move(ids[5], new="New")),
        ("remove", {"pages": [7, 9]}, lambda: expected.remove([ids[7], ids[9]])),
        ("split", {"topic": "1", "into": 2}, lambda: expected.split(1, 2)),
        ("merge", {"topics": ["2", "3"]}, lambda: expected.merge(2, 3)),
        ("remove", {"topics": ["0"]}, lambda: expected.remove(topic=0)),
    ]
    for route, fields, same_edit in edits:
        tab.edit(route, **fields)
        same_edit()
        assert contents(antmap.load("out")) == contents(expected)
    for turn in range(len(edits)):
        if turn % 3 == 2:
            assert cli("undo", "out")[0] == 0
            tab = Tab(tab.client)
        else:
            tab.edit("undo")
        expected.undo()
        assert contents(antmap.load("out")) == contents(expected)
    assert antmap.load("out").state.steps == expected.state.steps  # by which `apply` reads older files
    assert "nothing to take back" in tab.send("undo").json()["detail"]


def test_a_reader_keeps_its_atlas_through_an_edit_and_its_undo(open_tab, out):
    tab = open_tab(out)
    before = antmap.load(out)
    tab.edit("merge", topics=["0", "1"])
    merged = antmap.load(out)
    tab.edit("undo")
    assert (len(before.topics), len(merged.topics)) == (3, 2)
    assert contents(antmap.load(out)) == contents(before)


def test_an_atlas_of_format_1_takes_edits(open_tab, tmp_path):
    shutil.copy(Path(__file__).parent / "atlases/format-1.sqlite", tmp_path / "atlas.sqlite")
    before = contents(antmap.load(tmp_path))
    tab = open_tab(tmp_path)
    tab.edit("move", pages=[0], new="Mine")
    assert antmap.load(tmp_path).topics[-1].name == "Mine"
    tab.edit("undo")
    assert contents(antmap.load(tmp_path)) == before


def test_only_the_page_that_the_server_gave_out_can_write(open_tab, out):
    tab = open_tab(out, hosts=["maps.example"])
    good = tab.headers
    origins = "http://other.example", "http://localhost:8001", "http://127.0.0.1:8000", "http://maps.example", "null"
    wrong = [
        *(good | {"Origin": origin} for origin in origins),
        *(good | {"X-Antmap-Token": token} for token in ("", "é".encode(), open_tab(out).headers["X-Antmap-Token"])),
        *({name: value} for name, value in good.items()),
    ]
    for tab.headers in wrong:
        for route in "rename", "move", "split", "merge", "remove", "undo":
            assert tab.send(route, topic="0", name="Theirs", topics=["0", "1"], pages=[0], to="1").status_code == 403
    tab.headers = good | {"Host": "other.example", "Origin": "http://other.example"}
    assert tab.send("rename", topic="0", name="Theirs").status_code == 400
    assert not antmap.load(out).history()
    tab.headers = good | {"Host": "maps.example", "Origin": "https://maps.example"}
    assert tab.send("rename", topic="0", name="Mine").status_code == 200


def test_no_other_origin_can_get_the_token(open_tab, out):
    tab = open_tab(out)
    headers = tab.client.get("/", headers={"Origin": "http://other.example"}).headers
    assert headers["Content-Security-Policy"] == "frame-ancestors 'none'"
    assert headers["Cache-Control"] == "no-store"
    assert "Access-Control-Allow-Origin" not in headers
    assert tab.client.get("/", headers={"Host": "other.example"}).status_code == 400


def test_without_the_option_there_is_no_route_and_no_script_that_edits(open_tab, cli, out):
    tab = open_tab(out)
    tab.client = TestClient(create_app(out), base_url=URL)
    assert tab.send("rename", topic="0", name="Mine").status_code == 404
    for page in tab.client.get("/").text, (out / "map.html").read_text("utf-8"):
        assert "X-Antmap-Token" not in page
    assert cli("serve", "--edit", "--port", 0)[::2] == (2, "error: --edit needs a folder: antmap serve OUT --edit\n")


def test_a_stale_tab_is_refused_once(open_tab, cli, out):
    tab = open_tab(out)
    other = Tab(tab.client)

    def undo_and_change():
        cli("undo", out)
        cli("rename", out, 0, "Ours")

    def cluster_anew():
        shutil.rmtree(out)
        antmap.cluster(subject_rows(15), topics=3).save(out)

    for change in lambda: other.edit("rename", topic="1", name="Theirs"), undo_and_change, cluster_anew:
        change()
        history = antmap.load(out).history()
        refusal = tab.send("rename", topic="0", name="Mine")
        assert refusal.status_code == 409
        assert antmap.load(out).history() == history
        shown = [region["name"] for region in refusal.json()["patch"]["whole"]["regions"] if region["subtopic"] is None]
        assert shown == [topic.name for topic in antmap.load(out).topics]
        tab.edit("rename", topic="0", name="Mine")


@pytest.mark.parametrize(
    ("route", "fields", "message"),
    [
        ("rename", {"topic": "9", "name": "Mine"}, "there is no topic 9"),
        ("rename", {"topic": "0", "name": " "}, "a name must have"),
        ("move", {"pages": [60], "to": "0"}, "no page 60"),
        ("move", {"pages": [-1], "to": "0"}, "pages.0"),
        ("remove", {"pages": list(range(60))}, "every page"),
    ],
)
def test_a_wrong_edit_gets_one_line_and_changes_nothing(open_tab, out, route, fields, message):
    before = {path: path.read_bytes() for path in out.iterdir()}
    answer = open_tab(out).send(route, **fields)
    assert answer.status_code == 422
    assert message in answer.json()["detail"]
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_an_edit_that_cannot_be_stored_is_not_kept(open_tab, out, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "It is open in a spreadsheet")

    tab = open_tab(out)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", refuse)
        assert "spreadsheet" in tab.send("merge", topics=["0", "1"]).json()["detail"]
    tab.edit("rename", topic="1", name="Mine")
    assert [change.command for change in antmap.load(out).history()] == ["rename"]


def test_no_outdated_file_is_left_and_the_next_write_draws_and_erases(open_tab, tmp_path):
    antmap.cluster([*subject_rows(20), {"id": "x", "title": "Zyzzyva", "text": "goat milk"}], topics=3).save(tmp_path)
    (tmp_path / "topics.csv").write_text("my notes")
    tab = open_tab(tmp_path)
    assert "topics.edited.csv" in tab.edit("remove", pages=[tab.data["id"].index("x")])["warnings"][0]
    assert not any((tmp_path / name).exists() for name in DRAWN_FILES)
    with warnings.catch_warnings(action="error"), antmap.editing(tmp_path):
        pass
    assert len(read_csv(tmp_path / "pages.csv")) == 60
    assert b"zyzzyva" not in (tmp_path / "atlas.sqlite").read_bytes().lower()
    assert (tmp_path / "topics.edited.csv").read_text() == "my notes"
    tab.edit("undo")  # drawing has not made the tab stale
    assert antmap.load(tmp_path).text("x") == "goat milk"


@contextmanager
def server_and_tab(out):
    command = [sys.executable, "-m", "antmap", "serve", out, "--edit", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://[^;]+", server.stderr.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield server, Tab(client)
        finally:
            server.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="terminate() is a kill there")
def test_the_files_are_drawn_soon_after_an_edit_and_before_the_server_ends(out):
    with server_and_tab(out) as (server, tab):
        tab.edit("rename", topic="0", name="First")
        for _ in range(600):
            if (out / "map.html").exists():
                break
            time.sleep(0.1)
        assert read_csv(out / "topics.csv")[0]["name"] == "First"
        tab.edit("rename", topic="0", name="Second")
        tab.edit("rename", topic="0", name="Third")
        server.terminate()
        server.wait()
        assert read_csv(out / "topics.csv")[0]["name"] == "Third"
    assert not list(out.glob("*.edited*"))
