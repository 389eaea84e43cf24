import gzip
import io
import json
import os
import tarfile
import zipfile

import pytest

import antmap
from antmap.common import limits
from samples import PROSE, html, pdf, record, write_files

MIRROR = {
    "GOATS.HTM": html(),
    "GOATS_files/frame.html": html("Advert"),
    "GOATS_files/app.js": "var secret = 1;",
    "about": html("About"),
    "index.php?id=2": html("Two"),
    "wiki/Node.js": html("Node"),
    "old.html.gz": gzip.compress(html("Old").encode()),
    "notes.md": "---\ntitle: Notes\n---\n# Heading\n\nSome *goat* [milk](about).",
    "plain.txt": PROSE.encode("utf-16"),
    "help_files/guide.html": html("Guide"),
    "style.css?v=3": "p { color: red }",
    "css@family=Serif": "@font-face{font-family:'Serif';src:url(a.woff)}" * 5,
    "logo": b"\x89PNG\r\n\x1a\n" + bytes(100),
    "robots.txt": "User-agent: *",
    "hts-cache/new.txt": "date size",
    ".env": "PASSWORD=goat",
    ".git/index.html": html("Hidden"),
    "report.docx": b"PK\x03\x04" + bytes(50),
    "noise.html": bytes(range(256)) * 4,
}
PAGES = {
    **{"GOATS.HTM": "Goats", "about": "About", "index.php?id=2": "Two", "wiki/Node.js": "Node", "old.html.gz": "Old"},
    **{"notes.md": "Notes", "plain.txt": "", "help_files/guide.html": "Guide"},
}


def as_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_tar(files, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            info = tarfile.TarInfo(f"./{name}")
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize("packing", ["folder", "zip", "tar", "tar.gz", "tar.xz", "tar.bz2"])
def test_a_mirror_reads_the_same_however_it_is_packed(tmp_path, packing):
    path = tmp_path / f"site.{packing}"
    if packing == "folder":
        write_files(path, MIRROR)
    else:
        path.write_bytes(as_zip(MIRROR) if packing == "zip" else as_tar(MIRROR, f"w:{packing[4:]}"))
    pile = antmap.read(path)
    assert {page.id: page.title for page in pile} == PAGES
    assert sorted(skip.id for skip in pile.skipped) == ["GOATS_files/frame.html", "noise.html", "report.docx"]
    assert len(PAGES) + len(pile.skipped) + pile.account.non_pages.total() == len(MIRROR)


def test_a_pile_can_be_read_twice(tmp_path):
    pile = antmap.read(write_files(tmp_path, {"a.txt": "goat", "b.txt": ""}))
    assert list(pile) == list(pile) == [antmap.Page("goat", id="a.txt", links=[])]
    assert pile.skipped == [antmap.Skip("b.txt", "has no words", tmp_path.name)]


def test_links_and_pipes_are_not_followed(tmp_path):
    site = write_files(tmp_path, {"secret.txt": "password", "site/a.txt": "goat"}) / "site"
    for name, target in {"out.txt": "../secret.txt", "up": "..", "loop": ".", "self": "self", "b.txt": "a.txt"}.items():
        (site / name).symlink_to(target)
    os.mkfifo(site / "pipe")
    pile = antmap.read(site)
    assert [page.text for page in pile] == ["goat"]
    assert sorted(skip.id for skip in pile.skipped if "leaves the folder" in skip.reason) == ["out.txt", "up"]
    assert len(pile.skipped) == 5


def test_a_file_that_cannot_be_opened_is_a_skip(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.txt": "goat", "b.txt": "sheep"})
    real = type(tmp_path).open

    def refuse(path, *arguments):  # root, under which CI may run, is refused nothing
        if path.name == "b.txt":
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments)

    monkeypatch.setattr(type(tmp_path), "open", refuse)
    with pytest.warns(antmap.AntmapWarning, match="b.txt: cannot be opened: Permission denied"):
        assert [skip.id for skip in antmap.read(tmp_path).skipped] == ["b.txt"]


@pytest.mark.parametrize(
    ("glob", "left"), [("tag", "a.txt c.md"), ("tag/*", "a.txt c.md"), ("*.txt", "c.md"), ("blog/tag/", "a.txt c.md")]
)
def test_exclude(tmp_path, glob, left):
    write_files(tmp_path, {"a.txt": "goat", "blog/tag/b.txt": "goat", "c.md": "goat"})
    assert [page.id for page in antmap.read(tmp_path, exclude=glob)] == left.split()


def test_colliding_ids_get_their_source_in_any_order(tmp_path):
    write_files(tmp_path, {"a/site/index.txt": "goat", "b/site/index.txt": "sheep", "b/site/only.txt": "hen"})
    sources = [tmp_path / "a/site", tmp_path / "b/site"]
    for order in sources, sources[::-1], sources * 2:
        assert sorted(page.id for page in antmap.read(order)) == ["only.txt", "site (2)/index.txt", "site/index.txt"]


def test_a_name_that_is_not_utf8(tmp_path):
    write_files(tmp_path / "site", {os.fsdecode(b"caf\xe9.txt"): "goat"})
    antmap.cluster(antmap.read(tmp_path / "site")).save(tmp_path / "out")
    assert antmap.load(tmp_path / "out").pages[0].id == "caf\\xe9.txt"


def test_archives_and_tables_inside_a_folder(tmp_path):
    files = {
        "crawl.wacz": as_zip({"datapackage.json": "{}", "archive/1.warc": record("http://farm.example/")}),
        "rows.csv": "text\ngoat milk\n",
        "prices.csv": "goat,price\n1,2\n",
        "leaflet.pdf": pdf("Sheep give wool"),
        "scan.pdf": pdf(""),
    }
    pile = antmap.read(write_files(tmp_path, files))
    assert {page.id: page.text[:15] for page in pile} == {
        "http://farm.example/": PROSE[:15],
        "1": "goat milk",
        "leaflet.pdf": "Sheep give wool",
    }
    assert [(skip.id, skip.reason[:13]) for skip in pile.skipped] == [
        ("prices.csv", "no text, HTML"),
        ("scan.pdf", "a PDF with no"),
    ]


@pytest.mark.parametrize("cut", [1024, 1100, 1600])
def test_a_cut_tar_gives_what_it_holds_and_a_warning(tmp_path, cut):
    (tmp_path / "site.tar").write_bytes(as_tar({"a.txt": "goat", "b.txt": "sheep " * 200})[:cut])
    with pytest.warns(antmap.AntmapWarning, match="site.tar.*cut short"):
        assert [page.id for page in antmap.read(tmp_path / "site.tar")] == ["a.txt"]


def test_limits_skip_the_page_and_name_the_limit(tmp_path):
    nested = as_zip({"a.txt": "goat"})
    for _ in range(limits.CONTAINER_NESTING):
        nested = as_zip({"inner.zip": nested})
    files = {
        "bomb.html.gz": gzip.compress(b"<html>" + b"a " * (limits.PAGE_BYTES // 2), 1),
        "deep.html": "<div>goat " * 50_000,
        "fine.html": html(),
        "nested.zip": nested,
        "options.html": html(body="<select>" + "<option>goat" * 200_000 + f"</select>{PROSE}"),
    }
    pile = antmap.read(write_files(tmp_path, files))
    with pytest.warns(antmap.AntmapWarning, match="nested.zip"):
        assert [page.id for page in pile] == ["fine.html", "options.html"]
    assert [skip.reason for skip in pile.skipped] == [
        limits.PAGE_TOO_LARGE,
        limits.PAGE_TOO_DEEP,
        limits.CONTAINER_TOO_DEEP,
    ]


MHTML = (
    "From: <Saved by Blink>\r\nSubject: Two\nlines\r\nDate: Tue, 5 Mar 2024 10:00:00 +0100\r\nMIME-Version: 1.0\r\n"
    'Content-Type: multipart/related; boundary="b"\r\n\r\n--b\r\nContent-Type: text/html\r\n'
    "Content-Transfer-Encoding: quoted-printable\r\nContent-Location: https://farm.example/\r\n\r\n"
    "<title>Goats</title><p>caf=C3=A9</p>\r\n--b\r\nContent-Type: text/html\r\n\r\n<p>advert</p>\r\n--b--\r\n"
)
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<DL><p><DT><H3>Farm</H3><DL><p>
<DT><A HREF="https://farm.example/?a=1&amp;b=2" ADD_DATE="1700000000" TAGS="dairy">Goats &amp; sheep</A>
<DD>Worth a visit
<DT><A HREF="javascript:if(1>0)alert()">Tool</A>
</DL></DL>"""


def test_mhtml(tmp_path):
    [page] = antmap.read(write_files(tmp_path, {"saved.mhtml": MHTML}))
    assert (page.url, page.title, page.text, page.date) == (
        "https://farm.example/",
        "Goats",
        "café",
        "2024-03-05T09:00:00Z",
    )


def test_bookmarks(tmp_path):
    pile = antmap.read(write_files(tmp_path, {"bookmarks.html": BOOKMARKS}))
    [page] = pile
    assert (page.id, page.title, page.text) == (
        "https://farm.example/?a=1&b=2",
        "Goats & sheep",
        "Worth a visit\ndairy",
    )
    assert [skip.id for skip in pile.skipped] == ["Tool"]


def test_no_real_file_is_dropped_for_its_name(tmp_path):
    real = {
        "recipes/cookies.txt": PROSE,
        "essays/robots.txt": PROSE,
        ".NET basics.html": html(),
        "search.json": json.dumps([{"id": id, "url": f"https://other.example/{id}", "text": "goat"} for id in "ab"]),
        "tickets.csv": "id,reason,source,text\nt1,refund,mail,goat\n",
    }
    machines = {
        "robots.txt": "# Welcome\nDisallow: /",
        "cookies.txt": ".farm.example\tTRUE\t/\tFALSE\t0\tsession\tsecret",
        "copied/cookies.txt": "session=secret; theme=dark",
        "skipped.csv": "\ufeffid,reason,source\r\na,has no words,site\r\n",
    }
    pile = antmap.read(write_files(tmp_path, real | machines))
    assert {page.id for page in pile} == {
        "recipes/cookies.txt",
        "essays/robots.txt",
        ".NET basics.html",
        "a",
        "b",
        "t1",
    }
    assert pile.account.non_pages.total() == len(machines)


def test_images_data_and_office_parts_are_no_pages(tmp_path):
    files = {
        "icon.xpm": "static char *icon[]",
        "icon": '/* XPM */\nstatic char *icon[] = {\n"' + "a b c " * 200,
        "logo.txt": '<!-- drawn by Ann -->\n<svg viewBox="0 0 1 1"><title>Logo</title></svg>',
        "feed.txt": '<?xml version="1.0"?>\n<playlist><title>Goat songs</title></playlist>',
        "stock.txt": "<stock><goat>3</goat><hen>4</hen></stock>",
        "letter": r"{\rtf1 Dear goat" + " and sheep" * 50,
        "report.zip": as_zip({"[Content_Types].xml": "<Types/>", "word/chunk.html": html()}),
        "drawing": as_zip({"mimetype": "application/x", "content.xml": "<a/>", "Basic/notes.txt": "goat"}),
        "unpacked/mimetype": "application/vnd.oasis.opendocument.text",
        "chat.txt": "<ann> the goat is out again\n<bob> I will fetch it",
        "part.html": f'<svg xmlns="http://www.w3.org/2000/svg"></svg><p>{PROSE}</p>',
    }
    pile = antmap.read(write_files(tmp_path, files))
    assert [page.id for page in pile] == ["chat.txt", "part.html"]
    assert [skip.id for skip in pile.skipped] == ["drawing", "feed.txt", "letter", "report.zip", "stock.txt"]


INDEXES = {
    "search/search_index.json": {"docs": [{"location": path, "text": "x"} for path in ("", "goats/", "goats/#milk")]},
    "index.json": [{"permalink": f"https://farm.example/v2/{path}/", "content": "x"} for path in ("goats", "hens")],
    "assets/data.json": {"0": {"url": "/hens.html#eggs", "title": "x"}, "1": {"url": "/goats", "title": "x"}},
    "js/lunr.json": [{"id": path, "body": "x"} for path in ("hens", "cows", "pigs")],
}


@pytest.mark.parametrize("name", INDEXES)
def test_a_sites_search_index_is_no_pages_unless_it_is_named(tmp_path, name):
    pages = {"index.html": html("Farm"), "hens.html": html("Hens"), "goats/index.html": html()}
    files = pages | {name: json.dumps(INDEXES[name])}
    (tmp_path / "site.tar").write_bytes(as_tar({f"public/{path}": content for path, content in files.items()}))
    for source in write_files(tmp_path / "site", files), tmp_path / "site.tar":
        pile = antmap.read(source)
        assert {page.id.removeprefix("public/") for page in pile} == set(pages)
        assert all("search index" in skip.reason for skip in pile.skipped)
    assert len(list(antmap.read(tmp_path / "site" / name))) == len(pile.skipped)
