"""What a mailed file must not hold, and what it must not lose."""

import json
import re
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

import antmap
from antmap.common import urls
from samples import PROSE, gzipped, html, read_csv, record, response, subject_rows, write_files, write_jsonl
from test_audit import sheets
from test_output import snapshot

HEX = "9f86d081884c7d659a2feaa0c55ad015"


@pytest.mark.parametrize(
    ("given", "public"),
    [
        ("/a;jsessionid=A1?x=1", "/a?x=1"),
        ("/a?PHPSESSID=abc&x=1&y=2", "/a?x=1&y=2"),
        (f"/a?t=5&sid={HEX}", "/a?t=5"),
        (f"/a?s={HEX}&access_token=b&t=5#top", "/a?t=5#top"),
        ("/a?X-Amz-Date=20240101&X-Amz-Signature=abc", "/a"),
        ("/a?sv=2024&sig=Zm9v%2BYmFy%3D", "/a?sv=2024"),
        ("/a#id_token=abc&state=1", "/a#state=1"),
        ("/a?session=123e4567-e89b-12d3-a456-426614174000", "/a"),
        ("/a?x=eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc", "/a"),
        ("/login?next=%2Fa%3Faccess_token%3Dabc&x=1", "/login?x=1"),
        ("/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"),
        *(
            (url, url)
            for url in ("/a?sid=12345", "/a?sid=20240131123456", "/a?sid=budget-vote-2024", "/a?s=goat+cheese")
        ),
        *(
            (url, url)
            for url in ("/a?session=12", "/a?token=eth", "/a?key=InternationalTrade", f"/a?commit={HEX}", "/a?x")
        ),
    ],
)
def test_tokens_are_dropped_and_other_fields_stay(given, public):
    assert urls.public(f"https://ann:hunter2@farm.example{given}") == f"https://farm.example{public}"


def test_no_token_reaches_any_output_and_the_site_still_gets_it(cli, site, tmp_path):
    body = (
        f'<p>{PROSE} See https://farm.example/a?api_key=SECRET1 now.</p><a href="/b?sid={HEX}">b</a><a href="/c">c</a>'
    )
    site.routes = {
        "/?access_token=SECRET2": html("Home", body, '<link rel="canonical" href="https://a.example/?jwt=SECRET3">'),
        f"/b?sid={HEX}": html("B"),
        "/c": (302, {"Location": "/sso?id_token=SECRET4"}),
    }
    url = "https://farm.example/?auth_token=SECRET5"
    write_jsonl(tmp_path / "t.jsonl", [{"url": url, "title": url, "text": "goat", "links": [url], "from": url}])
    write_files(tmp_path / "saved", {f"a.php?sid={HEX}.html": html("Saved")})
    sources = "t.jsonl", "saved"
    outputs = cli("cluster", f"{site.url}/?access_token=SECRET2", *sources, "-o", "out", "--keep-column", "from")[1:]
    outputs += cli("extract", *sources, *tmp_path.glob("out/crawl-*"))[1:]
    cli("export", "out", "out/rows.jsonl")
    cli("export", "out", "audit.xlsx")
    with zipfile.ZipFile("audit.xlsx") as book:
        files = {name: book.read(name) for name in book.namelist()} | snapshot(tmp_path / "out")
    files |= {"terminal": "".join(outputs).encode()}
    assert [name for name, data in files.items() if re.search(rb"(?i)secret\d", data) or HEX.encode() in data] == []
    pages = {page.id: page for page in antmap.load("out").pages}
    assert pages[f"{site.url}/b"].links_in == 1 and len(pages) == 4


def test_urls_that_differ_only_in_a_token_are_one_page_only_if_their_texts_are(tmp_path):
    titles = "One", "Two", "Two"
    captures = [record(f"https://farm.example/?sid={HEX}{n}", response(html(title))) for n, title in enumerate(titles)]
    pile = antmap.read(write_files(tmp_path, {"a.warc.gz": gzipped(captures)}))
    atlas = antmap.cluster(pile)
    assert sorted(page.title for page in atlas.pages) == ["One", "Two"] and HEX not in str(atlas.pages)
    assert atlas.add(pile, prune=True).unchanged == 2


@pytest.mark.parametrize("sources", [["acme/site"], ["acme/site/a.html"], ["acme/site", "acme/beta/site"]])
def test_no_report_names_a_folder_above_a_source(cli, tmp_path, sources):
    write_files(tmp_path, {"acme/site/a.html": html(), "acme/beta/site/a.html": html("Other")})
    cli("cluster", *sources, "-o", "out")
    cli("export", "out", "audit.xlsx")
    with zipfile.ZipFile("audit.xlsx") as book:
        files = [*map(book.read, book.namelist()), *map((tmp_path / "out").joinpath, ["map.html", "pages.csv"])]
    assert not any(b"acme" in (data if isinstance(data, bytes) else data.read_bytes()) for data in files)


def test_a_kept_column_has_one_heading_in_every_output_and_overwrites_nothing(tmp_path):
    kept = {"words": "w", "Topic": "t", "kept_Topic": "k", "links_in": "l", "excerpt": "e", "position": "p"}
    columns = antmap.Columns(text="text", keep=list(kept))
    atlas = antmap.cluster([row | kept for row in subject_rows(4)], columns=columns)
    atlas.save(tmp_path)
    for name in "rows.jsonl", "rows.parquet", "audit.xlsx":
        atlas.export(tmp_path / name)
    headings, row, *_ = sheets(tmp_path / "audit.xlsx")["Pages"]
    rows = [
        json.loads((tmp_path / "rows.jsonl").read_text("utf-8").splitlines()[0]),
        pd.read_parquet(tmp_path / "rows.parquet").iloc[0].to_dict(),
        atlas.pages.to_pandas().iloc[0].to_dict(),
        dict(zip(headings, row, strict=True)),
    ]
    expected = {
        name.replace("Topic", "kept_kept_Topic") if name == "Topic" else name: value for name, value in kept.items()
    }
    for found in [read_csv(tmp_path / "pages.csv")[0], *rows]:
        assert {name: found[name] for name in expected} == expected
    assert {found["antmap_excerpt"] for found in rows} == {atlas.pages[0].excerpt}


@pytest.mark.parametrize("name", ["a.xlsx", "a.jsonl", "a.parquet"])
def test_a_full_disk_during_an_export_is_one_line(atlas, tmp_path, name):
    resource = pytest.importorskip("resource")
    atlas.save(tmp_path)
    before = snapshot(tmp_path)
    done = subprocess.run(
        [sys.executable, "-m", "antmap", "export", tmp_path, tmp_path / name],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and done.stderr.startswith("error: cannot write")
    assert snapshot(tmp_path) == before
