"""The crawler against a real server on loopback. Its address guard meets only a fake resolver and a fake network."""

import gzip
import subprocess
import sys
import time
from itertools import pairwise

import pytest

import antmap
from antmap.crawl.discover import listed_urls
from antmap.crawl.guard import is_public
from samples import PROSE, read_csv, response, subject_rows, write_files
from web_server import PUBLIC, FakeWeb, page


def test_a_site_becomes_a_sound_warc(cli, site):
    def chunked(handler):
        body = gzip.compress(page("/c#top", "/c?utm_source=x").encode())
        head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
        handler.wfile.write(head + b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body))

    site.routes = {
        "/": page("a/", "/old", "/gone", "/logo.png", "mailto:a@b"),
        "/a/": page("../café b"),
        "/c": page("/"),
    }
    site.routes |= {"/old": (301, {"Location": "/new"}), "/new": chunked, "/caf%C3%A9%20b": page()}
    status, output, errors = cli("crawl", site.url.replace("//", "//ann:hunter2@"), "--delay", 0)
    assert status == 0 and "5 pages" in output and f"failed: {site.url}/gone: HTTP 404" in errors
    assert max(site.paths().values()) == 1 and "/logo.png" not in site.paths()
    assert all(agent.startswith("antmap/") for *_, agent in site.requests)
    assert [PROSE.strip() in one.text for one in antmap.read("site.warc.gz")] == [True] * 5
    check = subprocess.run(
        [sys.executable, "-m", "warcio.cli", "check", "-v", "site.warc.gz"], capture_output=True, text=True
    )
    assert check.returncode == 0 and check.stdout.count("digest pass") == 10
    assert cli("crawl", site.url)[0] == 1


def test_robots_rules_and_delay(site, fetch):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: AntMap\nCrawl-delay: 0.2\nDisallow: /no\nAllow: /not$\n"
    site.routes = {
        "/robots.txt": (302, {"Location": "/r.txt"}),
        "/r.txt": rules,
        "/": page("/no", "/not", "/yes"),
        "*": page(),
    }
    report, failures = fetch()
    assert (report.pages, failures) == (3, {"/no": "forbidden by robots.txt"})
    assert min(b - a for a, b in pairwise(moment for _, moment, _ in site.requests[1:])) > 0.1


@pytest.mark.parametrize(
    ("answer", "pages"), [((403, {}), 1), ((302, {"Location": "/robots.txt"}), 1), ((500, {}), 0), ((429, {}), 0)]
)
def test_robots_that_cannot_be_read(site, fetch, answer, pages):
    site.routes = {"/robots.txt": answer, "/": page()}
    assert fetch()[0].pages == site.paths()["/"] == pages


def test_redirect_loops_and_chains(site, fetch):
    site.routes = {
        "/": page("/a", "/x"),
        "/a": (302, {"Location": "/b"}),
        "/b": (302, {"Location": "/a"}),
        "/robots.txt": "",
    }
    site.routes["*"] = lambda handler: (302, {"Location": handler.path + "x"})
    assert fetch()[1] == {"/a": "redirects in a loop", "/x": "redirects too many times"}


def test_an_endless_calendar_is_left_and_a_long_series_is_not(site, fetch):
    def numbered(handler):
        kind, _, number = handler.path.rpartition("=")
        words = "".join(chr(97 + int(digit)) for digit in number) + "x" if "story" in kind else "No events"
        return page(
            *(f"{kind}={int(number) + step}" for step in ((1, 12) if "month" in kind else (1,) * (int(number) < 150))),
            text=words,
        )

    site.routes = {"/": page("/calendar?month=1", "/story?part=1"), "/robots.txt": "", "*": numbered}
    report, _ = fetch()
    assert "/story?part=150" in site.paths() and report.pages < 300
    assert ["calendar" in limit and "endless" in limit for limit in report.limits] == [True]


def test_slow_and_endless_bodies(site, fetch):
    def stream(block, pause):
        def answer(handler):
            handler.start(200, {})
            for _ in range(600):
                handler.wfile.write(block)
                time.sleep(pause)

        return answer

    site.routes = {"/": page("/slow", "/endless"), "/slow": stream(b"x", 0.02), "/endless": stream(bytes(1 << 20), 0)}
    report, failures = fetch(timeout=1)
    assert report.pages == 1 and "within 1 seconds" in failures["/slow"] and "32 MB" in failures["/endless"]


def test_busy_servers_are_waited_for_and_tried_again(site, fetch):
    answers = iter([(429, {"Retry-After": "1"}), (502, {}), page("/broken")])
    site.routes = {"/": lambda _: next(answers), "/broken": (500, {})}
    report, failures = fetch()
    assert (report.pages, failures) == (1, {"/broken": "HTTP 500 on 3 tries"})
    assert site.requests[2][1] - site.requests[1][1] >= 1


def test_at_most_two_requests_at_once(site, fetch):
    busy, most = [], []

    def slow(_):
        busy.append(1)
        most.append(len(busy))
        time.sleep(0.03)
        busy.pop()
        return page()

    site.routes = {"/": page(*"abcdefgh"), "*": slow}
    assert fetch()[0].pages == 9 and max(most) <= 2


@pytest.mark.parametrize(
    ("options", "pages", "limit"), [({"depth": 1}, 3, "--depth 1"), ({"max_pages": 2}, 2, "--max-pages 2")]
)
def test_limits_are_said(site, fetch, options, pages, limit):
    site.routes = {"/": page("/a", "/b"), "/a": page("/c"), "/b": page(), "/c": page()}
    report, _ = fetch(**options)
    assert report.pages == pages and report.limits[0].startswith(limit)


def test_sitemaps_and_lists_give_their_urls_only(site, fetch, tmp_path):
    urls = f"<urlset><url><loc> {site.url}/a?x=1&amp;y=2 </loc><image:loc>{site.url}/i</image:loc></url></urlset>"
    index = f"<sitemapindex><sitemap><loc>{site.url}/part.xml.gz</loc></sitemap></sitemapindex>"
    site.routes = {
        "/map.xml": index,
        "/part.xml.gz": gzip.compress(urls.encode()),
        "/robots.txt": "",
        "*": page("/more"),
    }
    write_files(tmp_path, {"urls.txt": f"# mine\n{site.url}/b\n".encode("utf-16")})
    assert fetch(f"{site.url}/map.xml", str(tmp_path / "urls.txt"))[0].pages == 2
    assert set(site.paths()) == {"/robots.txt", "/map.xml", "/part.xml.gz", "/a?x=1&y=2", "/b"}


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example/x,y\n\nb.example\n",
        'Address,Title\n"https://a.example/x,y",One\nhttps://b.example,Two\n',
        '<!DOCTYPE NETSCAPE-Bookmark-file-1><A HREF="https://a.example/x,y">a</A><A HREF="place:1">b</A><A HREF="https://b.example">',
    ],
)
def test_files_of_urls(text):
    assert listed_urls(text) == ["https://a.example/x,y", "https://b.example"]


def test_kill_then_resume(cli, site, tmp_path):
    site.routes = {"/": page(*(f"/p{n}" for n in range(30))), "/robots.txt": "", "*": page()}
    with subprocess.Popen([sys.executable, "-m", "antmap", "crawl", site.url], cwd=tmp_path) as crawler:
        while len(site.requests) < 12 and crawler.poll() is None:
            time.sleep(0.01)
        crawler.kill()
    with (tmp_path / "site.warc.gz.part").open("ab") as unfinished:
        unfinished.write(gzip.compress(b"WARC/1.1 half a record")[:20])
    assert "from an earlier run" in cli("crawl", site.url, "--delay", 0)[1]
    assert len(list(antmap.read("site.warc.gz"))) == 31 and site.paths().total() <= 31 + 2 + 2


def test_cluster_and_add_crawl_into_dated_archives(cli, site, tmp_path):
    rows = subject_rows(8)
    site.routes = {f"/{row['id']}": page(text=row["text"]) for row in rows} | {
        "/robots.txt": "User-agent: *\nDisallow: /no"
    }
    site.routes["/"] = page(*site.routes.keys() - {"/robots.txt"}, "/no")
    for _ in range(2):
        assert cli("cluster", site.url, "--delay", 0, "--topics", 3)[0] == 0
    assert [skip["reason"] for skip in read_csv(tmp_path / "antmap-out/skipped.csv")] == ["forbidden by robots.txt"]
    del site.routes["/goats/0"]
    assert "1 removed, 24 unchanged" in cli("add", "antmap-out", site.url, "--delay", 0, "--prune")[1]
    assert len(list(tmp_path.glob("antmap-out/crawl-*.warc.gz"))) == 3


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_guard_refuses_a_link(tmp_path):
    answers = {"/": response(page("http://www.site.example/admin", "http://10.0.0.1/"))}
    web = FakeWeb({"site.example": [PUBLIC], "www.site.example": ["10.0.0.1"]}, answers)
    assert (
        "private address" in web.crawl("http://site.example", tmp_path).failures["http://www.site.example/admin"].reason
    )
    assert set(web.connected) == {PUBLIC}


@pytest.mark.parametrize("allow_private", [False, True])
def test_guard_refuses_a_redirect(tmp_path, allow_private):
    answers = {"/": response("", "302 Found", ["Location: http://192.168.0.1/in"]), "/in": response()}
    web = FakeWeb({"site.example": [PUBLIC]}, answers)
    assert web.crawl("http://site.example", tmp_path, allow_private=allow_private).pages == allow_private
    assert ("192.168.0.1" in web.connected) == allow_private


def test_guard_refuses_a_name_that_changes_its_address(tmp_path):
    web = FakeWeb({"site.example": [PUBLIC, "127.0.0.1"]}, {"/": response()})
    assert "private address" in web.crawl("http://site.example", tmp_path).failures["http://site.example/"].reason
    assert web.connected == [PUBLIC]


def test_entries_of_a_file_are_not_typed(tmp_path):
    web = FakeWeb({"inside.example": ["10.0.0.1"]}, {"/": response()})
    write_files(tmp_path, {"urls.txt": "http://inside.example/"})
    assert (web.crawl(str(tmp_path / "urls.txt"), tmp_path).pages, web.connected) == (0, [])


def test_which_addresses_are_public():
    private = "127.0.0.1 10.1.2.3 172.16.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1%eth0 fd00::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert not any(map(is_public, [*private.split(), *wrapped.split()]))
    assert is_public(PUBLIC) and is_public("2606:2800:220:1::1")
