import pytest

import antmap
from antmap.cli import progress as cli_progress
from antmap.reading import digest
from antmap.sources import streams
from samples import html, subject_rows, write_files, write_jsonl

ROWS = subject_rows(200)


def reports(pages, stage="Reading"):
    seen = []
    antmap.cluster(pages, topics=3, jobs=1, progress=lambda *report: seen.append(report))
    return [(done, total) for name, done, total in seen if name == stage and done]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(digest, "_BATCH_BYTES", 2000)
    monkeypatch.setattr(streams, "_TEXT_BLOCK", 2000)


@pytest.mark.parametrize("kind", ["list", "folder"])
def test_reading_has_an_end_where_the_number_is_known(small_batches, tmp_path, kind):
    files = {f"{row['id']}.txt": row["text"] for row in ROWS}
    seen = reports(ROWS if kind == "list" else antmap.read(write_files(tmp_path, files)))
    assert len(seen) > 50 and {total for _, total in seen} == {600}


def test_the_end_of_a_file_is_estimated_from_its_size(small_batches, tmp_path):
    seen = reports(antmap.read(write_jsonl(tmp_path / "a.jsonl", subject_rows(1200))))
    assert seen[len(seen) // 2][1] == pytest.approx(3600, rel=0.1) and seen[-1] == (3600, 3600)


def test_reading_has_no_end_until_an_iterator_has_one(small_batches):
    seen = reports(iter(ROWS))
    assert seen[0][1] is None and seen[-1] == (600, 600)


def test_a_long_run_says_in_its_log_what_it_is_doing_and_a_short_one_nothing(cli, site, monkeypatch):
    site.routes = {f"/{row['id']}": html("", row["text"]) for row in ROWS[:12]}
    site.routes["/"] = html("Home", "".join(f'<a href="{path}">page</a> ' for path in site.routes))
    assert not cli("cluster", site.url, "-o", "quick", "--delay", 0)[2]
    monkeypatch.setattr(cli_progress, "QUIET_SECONDS", 0)
    errors = cli("cluster", site.url, "-o", "slow", "--delay", 0)[2]
    assert "Crawling 13/13" in errors and "Weighing words" in errors
