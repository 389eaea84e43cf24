import contextlib
import gzip
import os
import random
import sys
import time
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import antmap
from antmap import parallel
from antmap.common.page import Document
from antmap.reading.digest import digest
from antmap.reading.ledger import Ledger
from antmap.sources.given import open_sources
from antmap.text.content import NoPage
from antmap.text.extract import extract
from samples import gzipped, html, pdf, record, response, write_files
from test_folders import BOOKMARKS, MHTML, as_tar, as_zip
from test_tables import SAVED
from test_warc import RECORDS, arc


@pytest.mark.parametrize(("fault", "reason"), [("crash", "crashed"), ("hang", "limit of 2 seconds")])
def test_a_worker_that_fails_on_one_item_costs_that_item(fault, reason, monkeypatch):
    def work(batch):
        if "crash" in batch:
            os._exit(1)
        time.sleep(60 * ("hang" in batch))
        return batch

    monkeypatch.setattr(parallel.processes, "WORKER_SECONDS", 2)
    batches = [["a"], ["b", fault, "c"], ["d"], ["e"]]
    parts = parallel.map_processes(work, batches, jobs=2, on_lost=lambda _, why: [why])
    done = [item for part in parts for item in part]
    assert done[:2] + done[3:] == list("abcde") and reason in done[2]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_page_that_explodes_in_the_parser_costs_that_page(tmp_path):
    misnested = "".join(f"<p><b id={number}>x</p>" for number in range(30_000))
    pile = antmap.read(write_files(tmp_path, {"bomb.html": misnested, "fine.html": html()}))
    assert [page.id for page in pile] == ["fine.html"]
    assert "memory" in pile.skipped[0].reason


KINDS = st.sampled_from(["goat milk", "", "...", html(), html("404", ""), "\x00\x01\x02" * 9])


@pytest.mark.filterwarnings("ignore::antmap.AntmapWarning")
@given(st.lists(KINDS, max_size=4), st.lists(st.tuples(st.sampled_from("ab"), KINDS, st.booleans()), max_size=5))
def test_pages_plus_skips_equal_the_documents(tmp_path_factory, texts, captures):
    files = {f"{number}.txt": text for number, text in enumerate(["goat", *texts])}
    files["rows.csv"] = "id,text\n" + "".join(f'same,"{text}"\n' for text in texts if "\x00" not in text)
    files["crawl.warc"] = b"".join(
        record(f"http://farm.example/{path}", response(body, "200 OK" if is_found else "404 Not Found"))
        for path, body, is_found in captures
    )
    documents = 1 + len(texts) + sum("\x00" not in text for text in texts) + len(captures)
    documents += (not captures) + (files["rows.csv"] == "id,text\n")  # a file that holds nothing is listed itself
    atlas = antmap.cluster(antmap.read(write_files(tmp_path_factory.mktemp("pile"), files)), jobs=1)
    assert len({page.id for page in atlas.pages}) + len(atlas.skipped) == documents


SEEDS = {
    **{
        name: SAVED[name]
        for name in ("plain.csv", "unicode.tsv", "rows.jsonl", "answer.json", "book.xlsx", "rows.parquet")
    },
    "crawl.warc": b"".join(RECORDS),
    "crawl.warc.gz": gzipped(RECORDS),
    "crawl.arc": arc([response()] * 2),
    "site.zip": as_zip({"a.html": html(), "b.txt": "goat"}),
    "site.tar": as_tar({"a.html": html(), "b.txt": "goat"})[:3072],
    "site.tar.gz": as_tar({"a.html": html(), "b.txt": "goat"}, "w:gz"),
    "page.html": html(body='<a href="//[x/../a?b#c">Goat</a>', head='<base href="http://a:b@c/">'),
    "page.html.gz": gzip.compress(html().encode()),
    "page.md": "---\ntitle: x\n---\n# Goat [milk](a)",
    "page.pdf": pdf("Goat"),
    "saved.mhtml": MHTML,
    "bookmarks.html": BOOKMARKS,
}


def mutated(data, draw):
    data = bytearray(data)
    for _ in range(draw.randint(1, 4)):
        place = draw.randrange(len(data) + 1)
        filling = draw.choice(
            [b"", draw.randbytes(draw.randint(1, 3)), b'"', b"\r", b"\n", b"9", b"-", b"[", data[:20]]
        )
        data[place : place + draw.choice([0, len(filling), len(filling), 30, len(data)])] = filling
    return bytes(data)


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files_give_clear_errors_only(tmp_path, name, capfd):
    draw, seed = random.Random(name), SEEDS[name]
    outcomes = set()
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 100))):
        write_files(tmp_path, {name: mutated(seed.encode() if isinstance(seed, str) else seed, draw)})
        ledger = Ledger(open_sources([tmp_path / name]))
        with contextlib.suppress(antmap.AntmapError), warnings.catch_warnings():
            warnings.simplefilter("error")
            found = digest(list(ledger.documents()))
            outcomes.add(
                repr(
                    ([column.tolist() for column in vars(found.summaries).values()], found.leads, ledger.skipped)
                ).encode("utf-8")
            )
    assert len(outcomes) > 1
    assert capfd.readouterr() == ("", "")


@given(st.text())
def test_any_text_as_html_is_a_page_or_a_reason(text):
    try:
        found = extract(Document("page", "test", "html", f"<p>{text}"))
    except NoPage as refusal:
        assert str(refusal)
    else:
        assert all(block and "\n" not in block for block in found.blocks)


@pytest.mark.parametrize("error", [AttributeError, ValueError])
def test_a_bug_in_our_own_extractor_is_no_skipped_page(monkeypatch, error):
    def broken(*_):
        raise error("a bug")

    monkeypatch.setattr("antmap.text.html.read_links", broken)
    with pytest.raises(error, match="a bug"):
        digest([Document("page", "test", "html", html())])
