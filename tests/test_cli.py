import json
import os
import subprocess
import sys

import pytest

import antmap
from samples import html, read_csv, write_files

COMMAND = [sys.executable, "-m", "antmap"]


def test_version(cli):
    assert cli("--version") == (0, f"antmap {antmap.__version__}\n", "")


def test_cluster_prints_the_topics_and_counts_what_was_left_out(cli, farm, tmp_path):
    write_files(tmp_path / "more", {"empty.html": "<html></html>", "logo.png": b"\x89PNG"})
    status, output, errors = cli("cluster", farm, "more", "--topics", 3)
    assert (status, errors) == (0, "")
    assert all(topic["name"] in output for topic in read_csv(tmp_path / "antmap-out/topics.csv"))
    assert "60 pages in 3 topics" in output and "1 skipped: has no words" in output and "images (1)" in output


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing"], 2, "no such file or folder: missing"),
        (["empty"], 1, "no pages in empty"),
        (["farm.jsonl", "--topics", 61], 2, "cannot make 61 topics of 60 pages"),
        (["farm.jsonl", "--topics", 0], 2, "--topics"),
        (["farm.jsonl", "--colour"], 2, "--colour"),
        (["farm.jsonl", "-o", "farm.jsonl"], 2, "not a folder"),
        (["farm.jsonl", "--since", "March"], 2, "'March'"),
    ],
)
def test_errors_are_one_line(cli, farm, tmp_path, arguments, status, message):
    (tmp_path / "empty").mkdir()
    found, output, errors = cli("cluster", *arguments)
    assert (found, output, errors.count("\n")) == (status, "", 1)
    assert errors.startswith("error: ") and message in errors
    assert not (tmp_path / "antmap-out").exists()


def test_extract(cli, tmp_path):
    write_files(tmp_path / "site", {"a/b.html": html("Goats", '<p>Milk, <a href="../c.html#top">cheese</a></p>')})
    status, output, _ = cli("extract", "site")
    expected = {"id": "a/b.html", "url": "", "title": "Goats", "text": "Milk, cheese", "date": "", "links": ["c.html"]}
    assert (status, json.loads(output)) == (0, expected | {"published": ""})


def test_demo_finds_real_topics(cli, tmp_path):
    assert cli("demo")[0] == 0
    pages = read_csv(tmp_path / "antmap-demo/pages.csv")
    names = {page["topic_name"].lower() for page in pages}
    assert len(pages) > 300 and all(any(word in name for name in names) for word in ("turtle", "logg"))


@pytest.mark.parametrize("table", ['{"text": "goat milk"}\n{"text": "wool"}\n', "Text;x\ngoat milk;1\nwool;2\n"])
def test_standard_input(table):
    done = subprocess.run([*COMMAND, "extract", "-"], input=table, capture_output=True, text=True, check=True)
    assert [json.loads(line)["text"] for line in done.stdout.splitlines()] == ["goat milk", "wool"]


def test_only_the_first_run_says_that_it_compiles_and_both_agree(farm, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first, second = (
        subprocess.run(
            [*COMMAND, "cluster", farm, "-o", tmp_path / name], env=environment, capture_output=True, text=True
        )
        for name in "ab"
    )
    assert "compiling" in first.stderr and first.stderr.count("\n") == 1
    assert second.stderr == ""
    assert (tmp_path / "a/pages.csv").read_bytes() == (tmp_path / "b/pages.csv").read_bytes()


def test_progress_bars_show_on_a_terminal(farm, tmp_path):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*COMMAND, "cluster", farm], cwd=tmp_path, env=environment, stdout=terminal, stderr=terminal):
        shown = b""
        while b"map.html" not in shown and b"rror" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"Reading" in shown and b"60 pages in" in shown
