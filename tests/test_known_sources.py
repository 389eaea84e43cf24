"""A source stays itself and keeps its options, and a page replaces another only on real evidence."""

import random
import shutil

import pytest

import antmap
from samples import gzipped, html, record, response, sentence, subject_rows, write_files, write_jsonl
from test_editing import places

ROWS = subject_rows(8)


def write_site(folder):
    return write_files(folder, {f"{row['id']}.txt": row["text"] for row in ROWS})


def ids(folder="out"):
    return [page.id for page in antmap.load(folder).pages]


def text(seed):
    return sentence("ships", random.Random(seed))


def test_add_reads_a_source_as_before_unless_told_otherwise(cli, tmp_path):
    write_site(tmp_path / "site")
    write_files(tmp_path / "other", {"stars/new.txt": text(0)})
    cli("cluster", "site", "-o", "out", "--exclude", "stars")
    output = cli("add", "out", "site", "other", "--prune")[1]
    assert "site: read as before, with --exclude stars" in output
    assert [id for id in ids() if "stars" in id] == ["stars/new.txt"]
    assert "8 added" in cli("add", "out", "site", "--exclude", "")[1]
    assert "as before" not in cli("add", "out", "site")[1]


def test_columns_dates_and_captures_are_remembered(cli, tmp_path):
    rows = [
        {"sku": row["id"], "words": row["text"], "owner": "a", "date": f"202{n % 2}-01-01"}
        for n, row in enumerate(ROWS)
    ]
    write_jsonl(tmp_path / "t.jsonl", rows)
    options = "--id-column", "sku", "--text-column", "words", "--keep-column", "owner", "--since", 2021
    cli("cluster", "t.jsonl", "-o", "out", *options)
    rows[1] |= {"words": text(0), "owner": "b"}
    write_jsonl(tmp_path / "t.jsonl", rows)
    assert "0 added, 1 updated, 0 removed, 11 unchanged" in cli("add", "out", "t.jsonl", "--prune")[1]
    assert antmap.load("out").pages[0].kept == {"owner": "b"}

    captures = [
        record("https://a.example/", response(html("", text(year))), date=f"{year}-01-01")
        for year in (2021, 2022, 2023)
    ]
    write_files(tmp_path, {"a.warc.gz": gzipped(captures[:2])})
    cli("cluster", "a.warc.gz", "-o", "years", "--captures", "all")
    write_files(tmp_path, {"a.warc.gz": gzipped(captures)})
    assert "1 added, 0 updated, 0 removed, 2 unchanged" in cli("add", "years", "a.warc.gz", "--prune")[1]


def test_columns_are_remembered_for_python_and_used_where_the_rows_have_them():
    rows = [{"sku": row["id"], "words": row["text"]} for row in ROWS]
    atlas = antmap.cluster(rows, columns=antmap.Columns(id="sku", text="words"), source="feed")
    assert atlas.add([{"sku": "goats/0", "words": "goat milk"}], source="feed").updated == ["goats/0"]
    assert atlas.add([{"id": "new", "text": "goat wool"}], source="feed").added == ["new"]


@pytest.mark.parametrize("source", ["site", "rows.jsonl"])
def test_a_source_that_moves_with_its_atlas_stays_itself(cli, tmp_path, source):
    write_jsonl(write_site(tmp_path / "old/data/site").parent / "rows.jsonl", ROWS)
    cli("cluster", f"old/data/{source}", "-o", "old/out")
    (tmp_path / "old").rename("new")
    assert cli("cluster", f"new/data/{source}", "-o", "new/out")[0] == 0
    (tmp_path / "new").rename("newer")
    assert (
        "0 added, 0 updated, 0 removed, 24 unchanged" in cli("add", "newer/out", f"newer/data/{source}", "--prune")[1]
    )
    # What now lies where it first did is another source.
    write_jsonl(
        write_files(tmp_path / "new/data/site", {"goats/0.txt": text(0)}).parent / "rows.jsonl",
        [ROWS[0] | {"text": text(0)}],
    )
    assert "1 added, 0 updated, 0 removed" in cli("add", "newer/out", f"new/data/{source}", "--prune")[1]


def test_a_source_that_cannot_be_told_is_asked_for_by_name(cli, tmp_path):
    cli("cluster", write_site(tmp_path / "site"), "-o", "out", "--exclude", "bread")
    shutil.copytree("out", "other")
    (tmp_path / "site").rename("moved")
    status, _, errors = cli("add", "out", "moved")
    assert status == 2 and "pass --source site" in errors and len(ids()) == 16
    (tmp_path / "moved/goats/0.txt").unlink()
    assert "0 added, 0 updated, 1 removed" in cli("add", "out", "moved", "--source", "site", "--prune")[1]
    assert "15 unchanged" in cli("add", "out", "moved")[1]
    assert "23 added" in cli("add", "other", "moved", "--source", "mirror")[1]
    assert cli("add", "out", "moved", "other", "--source", "site")[0] == 2


def test_rows_without_ids_are_matched_by_what_they_say(tmp_path):
    rows = [{"text": row["text"], "owner": owner} for row in ROWS for owner in "ab"]
    file = write_jsonl(tmp_path / "t.jsonl", rows)
    atlas = antmap.cluster(antmap.read(file, columns=antmap.Columns(keep="owner")))
    before, labels = places(atlas), atlas.labels
    write_jsonl(file, [{"text": text(0)}, *rows[::-1]])
    growth = atlas.add(antmap.read(file), prune=True)
    assert (growth.added, growth.updated, growth.removed) == (["49"], [], [])
    assert before.items() <= places(atlas).items() and atlas.labels[:-1] == labels
    write_jsonl(file, [{"id": "1", "text": text(1)}])
    assert atlas.add(antmap.read(file)).updated == []


def test_labels_do_not_grow_when_the_same_pages_come_again():
    rows = [*ROWS, {"id": "empty", "text": ""}]
    atlas = antmap.cluster(rows, source="site")
    for step in range(3):
        atlas.add([ROWS[0] | {"text": f"goat milk {step}"}, *rows[1:]], source="site")
    assert len(atlas.labels) == 25


URL = "https://farm.example/a"
CANONICAL = f'<link rel="canonical" href="{URL}">'


def saved(seed, more=""):
    return {f"saved{seed}{len(more)}.html": html("", text(seed) + more, CANONICAL)}


def captured(seed, url=URL):
    return {f"crawl{seed}.warc": record(url, response(html("", text(seed))))}


def table(*rows):
    return {"t.csv": "id,url,text\n" + "".join(f"{id},{url},{text(seed)}\n" for id, url, seed in rows)}


@pytest.mark.parametrize(
    ("old", "new", "replaces"),
    [
        (captured(0), captured(1), True),
        (captured(0), captured(1, "http://www.farm.example/a/"), True),
        (captured(0), captured(1, f"{URL};jsessionid=A1"), True),
        (captured(0), table(("x", URL, 1)), True),
        (saved(0), saved(0, " and more"), True),
        (saved(0), saved(1), False),
        (saved(0), captured(1), False),
        (captured(0), saved(1), False),
        (table(("x", URL, 0)), table(("y", URL, 1)), False),
        (table(("x", URL, 0), ("y", URL, 1)), captured(2), False),
        (table(("", "n/a", 0)), table(("", "n/a", 1)), False),
        (captured(0, f"{URL}?token=a1b2c3d4e5f6"), captured(1, f"{URL}?token=f6e5d4c3b2a1"), False),
        (
            {"a.csv": f"Address,text\nann@farm.example,{text(0)}"},
            {"b.csv": f"Address,text\nann@farm.example,{text(1)}"},
            False,
        ),
    ],
)
def test_what_is_evidence_that_one_page_replaces_another(tmp_path, old, new, replaces):
    atlas = antmap.cluster(antmap.read(write_files(tmp_path / "old", old)))
    growth = atlas.add(antmap.read(write_files(tmp_path / "new", new)), source="new")
    assert (len(growth.updated), len(growth.added)) == (replaces, not replaces)


def test_rows_that_share_an_id_or_url_replace_none_with_another_text():
    rows = [{"url": URL, "text": text(seed)} for seed in range(4)]
    atlas = antmap.cluster(rows[:2], source="comments")
    growth = atlas.add(rows[1:], source="comments")
    assert (len(growth.added), growth.updated, growth.unchanged) == (2, [], 1)
