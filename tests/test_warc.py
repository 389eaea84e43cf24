import gzip
import io
import lzma
import zlib

import brotli
import pytest
from fastwarc.stream_io import ZstdWriter

import antmap
from antmap.common import limits
from samples import PROSE, gzipped, html, record, response

URLS = [f"http://farm.example/{number}" for number in range(4)]
RECORDS = [record(url, response(html(url))) for url in URLS]
PAGE = html().encode()


@pytest.fixture
def read(tmp_path):
    def write_and_read(data, name="crawl.warc", **options):
        (tmp_path / name).write_bytes(data)
        return antmap.read(tmp_path / name, **options)

    return write_and_read


def zstd(data):
    class Unclosed(io.BytesIO):
        def close(self):
            pass

    buffer = Unclosed()
    with ZstdWriter(buffer) as writer:
        writer.write(data)
    return buffer.getvalue()


def chunked(data):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (data[:50], data[50:], b""))


def arc(blocks):
    head = b"filedesc://crawl.arc 0.0.0.0 20140216050221 text/plain 4\n1 0\n\n"
    line = b"%s 0.0.0.0 20140216050221 text/html %d\n%s\n"
    return head + b"".join(line % (url.encode(), len(block), block) for url, block in zip(URLS, blocks, strict=False))


@pytest.mark.parametrize(
    "data",
    [
        b"".join(RECORDS),
        gzipped(RECORDS),
        gzip.compress(b"".join(RECORDS)),
        b"".join(map(zstd, RECORDS)),
        lzma.compress(b"".join(RECORDS)),
        arc([response()] * 4),
        gzip.compress(arc([response()] * 4)),
    ],
    ids=["plain", "members", "whole", "zstd", "xz", "arc", "arc-gzip"],
)
def test_containers_are_told_by_their_bytes(read, data):
    assert [(page.id, page.text) for page in read(data, "download")] == [(url, PROSE.strip()) for url in URLS]


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        (["Content-Encoding: gzip"], gzip.compress(PAGE)),
        (["Content-Encoding: br"], brotli.compress(PAGE)),
        (["Content-Encoding: zstd"], zstd(PAGE)),
        (["Content-Encoding: deflate"], zlib.compress(PAGE)),
        (["Content-Encoding: deflate"], zlib.compress(PAGE)[2:-4]),
        (["Transfer-Encoding: chunked", "Content-Encoding: gzip"], chunked(gzip.compress(PAGE))),
        (["Transfer-Encoding: chunked", "Content-Encoding: gzip"], PAGE),
        (["Content-Encoding: br"], PAGE),
        ([], gzip.compress(PAGE)),
        (["Content-Type: text/plain"], PAGE),
        (["Content-Type: application/octet-stream"], PAGE),
        (["Content-Type: text/html; charset=windows-1252"], html().encode("cp1252")),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, list) else "",
)
def test_bodies_whatever_the_headers_say(read, headers, body):
    [page] = read(record(URLS[0], response(body, headers=headers)))
    assert (page.title, page.text, page.date) == ("Goats", PROSE.strip(), "2024-01-01T00:00:00Z")


def test_what_is_no_page(read):
    records = [
        record(URLS[0], PAGE, "resource", content_type="text/html"),
        record(URLS[1], b"Goat milk", "conversion", content_type="text/plain"),
        record(URLS[2], response("", "301 Moved", [f"Location: {URLS[0]}"])),
        record(URLS[3], response(status="404 Not Found")),
        record(URLS[0], b"GET / HTTP/1.1\r\n\r\n", "request"),
        record("http://farm.example/robots.txt", response("User-agent: *", headers=["Content-Type: text/plain"])),
        record("http://farm.example/app.js", response("let a", headers=["Content-Type: text/plain"])),
        record("metadata://crawler/log", b"started", "resource", content_type="text/plain"),
        record("http://farm.example/big", response(gzip.compress(b" " * (limits.PAGE_BYTES + 1), 1))),
    ]
    pile = read(b"".join(records))
    assert [page.id for page in pile] == URLS[:2]
    assert [skip.reason for skip in pile.skipped] == [
        f"a redirect to {URLS[0]} (HTTP 301)",
        "the server gave no page (HTTP 404)",
        f"{limits.PAGE_TOO_LARGE}, once decompressed",
    ]
    assert pile.account.non_pages.total() == 4


CAPTURES = [
    record(URLS[0], response(html("Second")), date="2022-06-01T00:00:00Z", digest="B"),
    record(URLS[0], response(""), "revisit", date="2023-06-01T00:00:00Z", digest="A"),
    record(URLS[0], response(html("First")), date="2021-06-01T00:00:00Z", digest="A"),
]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [("First", "2023")]),
        ({"until": "2022"}, [("Second", "2022")]),
        ({"until": "2022-05-31"}, [("First", "2021")]),
        ({"since": "2022-06-01", "captures": "all"}, [("Second", "2022"), ("First", "2023")]),
    ],
)
def test_captures(read, options, expected):
    pile = read(b"".join(CAPTURES), **options)
    for pages in list(pile), antmap.cluster(pile).pages:
        assert [(page.title, page.date[:4]) for page in pages] == expected
        assert len({page.id for page in pages}) == len(pages) == 3 - len(pile.skipped)


def test_a_url_loses_its_password(read):
    [page] = read(record("<http://ann:hunter2@farm.example/>"))
    assert page.id == page.url == "http://farm.example/"


def damaged(member):
    return member[:40] + bytes(40) + member[80:]


MEMBERS = [gzipped([one]) for one in RECORDS]


@pytest.mark.parametrize(
    ("data", "left"),
    [
        (b"".join(RECORDS)[:-100], [0, 1, 2]),
        (b"".join(RECORDS[:3]) + RECORDS[3][:60], [0, 1, 2]),
        (gzipped(RECORDS)[:-100], [0, 1, 2]),
        (RECORDS[0] + b"junk\r\n" + b"".join(RECORDS[1:]), [0, 1, 2, 3]),
        (MEMBERS[0] + damaged(MEMBERS[1]) + b"".join(MEMBERS[2:]), [0, 2, 3]),
        (damaged(MEMBERS[0]) + b"".join(MEMBERS[1:]), [1, 2, 3]),
        (arc([response()] * 4)[:-100], [0, 1, 2]),
    ],
    ids=["cut", "cut-in-header", "cut-gzip", "junk", "member", "first-member", "cut-arc"],
)
def test_damage_costs_only_what_it_touches(read, data, left):
    with pytest.warns(antmap.AntmapWarning, match=r"crawl\.warc: .*byte [\d,]+"):
        assert [page.id for page in read(data)] == [URLS[number] for number in left]


def with_fields(data, **fields):
    lines = "".join(f"WARC-{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
    return data.replace(b"\r\n", b"\r\n" + lines.encode(), 1)


def with_bare_line_feeds(data):
    head, _, block = data.partition(b"\r\n\r\n")
    return head.replace(b"\r\n", b"\n").replace(b"WARC/1.1", b"WARC/0.18") + b"\n\n" + block[:-4] + b"\n\n"


@pytest.mark.parametrize("pack", [b"".join, gzipped], ids=["plain", "gzip"])
@pytest.mark.parametrize("first", [0, 2])
def test_records_with_bare_line_feeds(read, pack, first):
    records = [*RECORDS[:first], *map(with_bare_line_feeds, RECORDS[first:])]
    assert [(page.id, page.text) for page in read(pack(records))] == [(url, PROSE.strip()) for url in URLS]


def segments(block):
    origin = {"Segment_Origin_ID": "<urn:goat>"}
    return [
        with_fields(record(URLS[0], block[:-80]), Record_ID="<urn:goat>", Segment_Number=1),
        with_fields(record(URLS[0], block[-80:-40], "continuation"), **origin, Segment_Number=2),
        with_fields(record(URLS[0], block[-40:], "continuation"), **origin, Segment_Number=3, Segment_Total_Length=1),
    ]


def test_segments_are_joined(read):
    first, second, third = segments(response(gzip.compress(PAGE)))
    assert [page.text for page in read(first + RECORDS[1] + second + third)] == [PROSE.strip()] * 2


def test_a_missing_segment_is_said(read):
    first, _, third = segments(response())
    pile = read(first + third)
    with pytest.warns(antmap.AntmapWarning, match="only the start of 1 page"):
        assert [page.title for page in pile] == ["Goats"]
    assert "earlier segments" in pile.skipped[0].reason


@pytest.mark.parametrize(
    ("fields", "title"),
    [
        ({}, "Second"),
        (
            {"Profile": "http://netpreserve.org/warc/1.1/revisit/server-not-modified", "Payload_Digest": "none"},
            "Second",
        ),
        ({"Refers_To_Date": "2021-01-01T00:00:00Z"}, "First"),
        ({"Refers_To_Target_URI": URLS[1], "Refers_To_Date": "2020-01-01T00:00:00Z"}, "Other"),
        ({"Refers_To_Date": "2019-01-01T00:00:00Z"}, None),
        ({"Payload_Digest": "sha1:OTHER"}, None),
    ],
)
def test_a_revisit_without_a_known_digest(read, fields, title):
    captures = [(URLS[1], "Other", 2020), (URLS[0], "First", 2021), (URLS[0], "Second", 2022), (URLS[0], "Later", 2024)]
    records = [record(url, response(html(name)), date=f"{year}-01-01T00:00:00Z") for url, name, year in captures]
    revisit = with_fields(record(URLS[0], b"", "revisit", date="2023-01-01T00:00:00Z"), **fields)
    pile = read(revisit + b"".join(records), since="2023", until="2023")
    assert [page.title for page in pile] == ([title] if title else [])


LONG_PAGE = html(body=" ".join(f"goat{number * 7919}" for number in range(40_000))).encode()


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("zstd", zstd),
        ("br", lambda page: brotli.compress(page, quality=1)),
    ],
)
def test_a_cut_body_gives_what_is_there(read, encoding, compress):
    cut = record(URLS[0], response(compress(LONG_PAGE)[:-500], headers=[f"Content-Encoding: {encoding}"]))
    [page] = read(with_fields(cut, Truncated="length"))
    assert page.text.startswith("goat0 goat7919")
    with pytest.warns(antmap.AntmapWarning, match=f"only the start of 1 page, such as {URLS[0]}"):
        assert list(read(cut)) == [page]


def test_a_cut_chunked_body_loses_its_chunk_sizes(read):
    cut = record(URLS[0], response(chunked(PAGE)[:-40], headers=["Transfer-Encoding: chunked"]))
    [page] = read(with_fields(cut, Truncated="time"))
    assert page.title == "Goats"
    assert PROSE.startswith(page.text)


@pytest.mark.parametrize("tail", [b"\n", b"<!-- cached -->"])
def test_bytes_after_a_whole_gzip_body(read, tail):
    [page] = read(record(URLS[0], response(gzip.compress(PAGE) + tail)))
    assert page.text == PROSE.strip()


def test_a_body_that_was_left_out_is_no_page(read):
    types = ["image/png", "application/octet-stream", "application/pdf", "text/html"]
    heads = [
        record(url, response("", headers=[f"Content-Type: {type}"])) for url, type in zip(URLS, types, strict=True)
    ]
    pile = read(b"".join(with_fields(head, Truncated="unspecified") for head in heads))
    assert list(pile) == []
    assert ["left its body out" in skip.reason for skip in pile.skipped] == [True] * 3
    assert pile.account.non_pages == {"images": 1}


def test_plain_text_is_judged_by_its_body(read):
    bodies = {
        "list.xspf": "<?xml version='1.0'?><list>goat</list>",
        "api": '{"a":1,"b":2}',
        "recipes/cookies.txt": PROSE,
    }
    plain = ["Content-Type: text/plain"]
    records = [record(f"http://farm.example/{path}", response(body, headers=plain)) for path, body in bodies.items()]
    assert [page.id for page in read(b"".join(records))] == ["http://farm.example/recipes/cookies.txt"]
