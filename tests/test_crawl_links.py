"""Which URLs the crawler finds, how it spells them, and what it says of those that it leaves."""

import gzip
import os

import pytest

import antmap
from antmap.crawl import pages
from antmap.crawl.addresses import normalise
from antmap.crawl.xml_listings import xml_listing
from antmap.text.hyperlinks import read_links
from antmap.text.tree import parse_html
from samples import PROSE, html, read_csv, write_files
from web_server import page, serving


def sitemap(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>"


def rss(*urls):
    items = "".join(f"<item><link>{url}</link></item>" for url in urls)
    return f'<?xml version="1.0"?><rss><channel><link>/channel</link>{items}</channel></rss>'


def asked(site):
    return set(site.paths()) - {"/robots.txt"}


def test_the_stored_url_is_the_requested_one(site, fetch, tmp_path):
    links = ["/item;id=1", "/item;id=2?x=1;y", "/a;b/c", "/a//b", "/%7Eann/a%2Fb"]
    site.routes = {"/": page(*links), "/robots.txt": "", "*": page()}
    fetch()
    stored = {one.url.removeprefix(site.url) for one in antmap.read(tmp_path / "site.warc.gz")}
    assert stored == asked(site) == {"/", *links}


@pytest.mark.parametrize(
    ("charset", "in_header", "link", "target"),
    [
        ("windows-1251", True, "/мёд?q=мёд", "/%D0%BC%D1%91%D0%B4?q=%EC%B8%E4"),
        ("euc-kr", False, "/?q=꿀", "/?q=%B2%DC"),
        ("iso-8859-1", True, "/?q=é&#937;&amp;r=1", "/?q=%E9%26%23937%3B&r=1"),
        ("utf-16", True, "/é?q=é", "/%C3%A9?q=%C3%A9"),
        ("utf-8", True, "\\a\\b?q=\\", "/a/b?q=%5C"),
    ],
)
def test_links_are_read_and_sent_as_browsers_do(site, fetch, charset, in_header, link, target):
    meta = "" if in_header else f'<meta charset="{charset}">'
    headers = {"Content-Type": f"text/html; charset={charset}"} if in_header else {}
    site.routes = {"/": (200, headers, f'{meta}<p>Hives</p><a href="{link}">a</a>'.encode(charset))}
    fetch()
    assert asked(site) == {"/", target}


def test_a_redirect_keeps_its_bytes(site, fetch):
    site.routes = {"/": (302, {"Location": "/caf\xe9"}), "/caf%E9": page()}
    assert fetch()[0].pages == 1


@pytest.mark.parametrize(
    ("host", "ascii"),
    [("straße.example", "xn--strae-oqa.example"), ("BÜCHER。example", "xn--bcher-kva.example"), ("a_b.example",) * 2],
)
def test_names_go_by_idna_2008(host, ascii):
    assert normalise(f"http://{host}") == f"http://{ascii}/"
    assert normalise(f"http://a..{host}") is None


def test_the_answer_decides_where_a_suffix_may_mislead(site, fetch, tmp_path):
    named = ["/wiki/D3.js", "/run.sh", "/w/File:Cat.jpg", "/blob/main/LICENSE", "/blob/main/logo.png"]
    site.routes = dict.fromkeys(named, page()) | {
        "/": page(*named, "/app.js", "/setup.py", "/download", "/images/cat.jpg"),
        "/app.js": (200, {"Content-Type": "text/javascript"}, "BODY"),
        "/setup.py": (200, {"Content-Type": "text/plain"}, "BODY"),
        "/download": (200, {"Content-Type": "application/zip"}, "BODY"),
    }
    report, _ = fetch()
    assert report.pages == len(list(antmap.read(tmp_path / "site.warc.gz"))) == 6
    assert list(report.unfetched) == [f"{site.url}/images/cat.jpg"]
    archive = gzip.decompress((tmp_path / "site.warc.gz").read_bytes())
    assert archive.count(b"WARC-Truncated: ") == 3 and b"BODY" not in archive


def test_the_atlas_and_the_crawler_read_the_same_links(site, fetch):
    body = (
        '<a href="/a#x">A</a><a href="#top">top</a><a href="/n" rel="nofollow">N</a><iframe src="/i"></iframe>'
        '<map><area href="/m" alt="M"></map><meta http-equiv="Refresh" content="5; URL=\'/r\'">'
    )
    assert read_links(parse_html(body).document) == {"/a": "A", "/n": "N", "/i": "", "/m": "M", "/r": ""}
    site.routes = {"/": body, "/a": '<base href="/in/"><frameset><frame src="f"></frameset>'}
    fetch()
    assert asked(site) == {"/", "/a", "/i", "/m", "/r", "/in/f"}


@pytest.mark.parametrize("depth", [3000, 200_000])
def test_a_page_that_is_nested_too_deeply_still_gives_its_links(site, fetch, depth):
    site.routes = {"/": "<div>" * depth + '<a href="/a">a</a>', "/a": page()}
    assert fetch()[0].pages == 2


def test_a_page_that_ends_its_worker_costs_only_its_own_links(site, fetch, monkeypatch):
    def outline_or_exit(batch):
        if batch and batch[0][0].endswith("/bad"):
            os._exit(1)
        return pages._outline(batch)

    site.routes = {"/": page("/bad", "/good"), "/bad": page("/behind"), "/good": page("/last"), "/last": page()}
    monkeypatch.setattr(pages, "_outline", outline_or_exit)
    report, failures = fetch()
    assert report.pages == 4 and list(failures) == ["/bad"] and "links were not followed" in failures["/bad"]


@pytest.mark.parametrize(
    ("head", "header", "is_followed"),
    [
        ('<meta name="ROBOTS" content="noindex, NoFollow">', "all", False),
        ('<meta name="antmap" content="none">', "all", False),
        ('<meta name="googlebot" content="nofollow">', "noindex", True),
        ("", "noarchive, nofollow", False),
        ("", "unavailable_after: 25 Jun 2030 15:00:00 GMT, nofollow", False),
        ("", "otherbot: noindex, nofollow", True),
        ("", "otherbot: noindex, antmap: nofollow", False),
        ("", "max-image-preview: none", True),
    ],
)
def test_a_page_may_forbid_all_of_its_links(site, fetch, head, header, is_followed):
    site.routes = {"/": (200, {"X-Robots-Tag": header}, html("Home", '<a href="/a">a</a>', head)), "/a": page()}
    report, _ = fetch()
    assert ("/a" in asked(site)) == is_followed
    assert ["nofollow" in line for line in report.limits] == [True] * (not is_followed)


def test_a_nofollow_link_is_followed_only_where_it_is_also_unmarked(site, fetch):
    marked = "".join(f'<a rel="noopener NOFOLLOW" href="{link}">x</a>' for link in ("/cart?add=1", "/b", "/c"))
    site.routes = {"/": page("/a", "/b") + marked, "/a": page("/c"), "/b": page(), "/c": page()}
    report, _ = fetch()
    assert asked(site) == {"/", "/a", "/b", "/c"} and list(report.unfetched) == [f"{site.url}/cart?add=1"]


def test_every_url_that_is_left_is_in_skipped_csv_without_a_warning_of_failure(cli, site, tmp_path):
    long = "/" + "x" * 1990
    links = "/a", "/no", "/plan.docx", "/cat.png", "/drafts/1", long + "x" * 99, "https://elsewhere.example/"
    site.routes = {
        "/robots.txt": "User-agent: *\nDisallow: /no",
        "/": page(*links) + '<a rel="nofollow" href="/cart">x</a>',
        "/a": page("/deep"),
    }
    _, _, errors = cli("cluster", site.url, "--delay", 0, "--depth", 1, "--exclude", "drafts")
    rows = read_csv(tmp_path / "antmap-out/skipped.csv")
    reasons = {row["id"].removeprefix(site.url)[:10]: row["reason"] for row in rows}
    expected = {"/no": "robots", "/plan.docx": "format", "/cat.png": "image", "/drafts/1": "--exclude"}
    expected |= {"/cart": "nofollow", "/deep": "--depth", long[:10]: "2,000"}
    assert len(rows) == len(expected) and all(word in reasons[path] for path, word in expected.items())
    assert "could not be fetched" not in errors


def test_what_max_pages_leaves_is_listed(site, fetch):
    site.routes = {"/": page("/a", "/b", "/c"), "/a": page()}
    assert fetch(max_pages=2)[0].unfetched == {f"{site.url}/{name}": "beyond --max-pages" for name in "bc"}


def test_the_sitemaps_of_robots_txt_come_after_the_links(site, fetch, tmp_path):
    with serving() as other:
        other.routes = {"/map.xml": sitemap(f"{site.url}/far", f"{other.url}/foreign")}
        site.routes = {
            "/robots.txt": f"Sitemap: /list.txt\nsitemap: {other.url}/map.xml\nSitemap: /missing.xml",
            "/list.txt": f"{site.url}/orphan\n{site.url}/a",
            "/missing.xml": (404, {}),
            "/": page("/a"),
            "/orphan": page("/its-child"),
            "*": page(),
        }
        fetch(allow_private=True)
    found = [one.url.removeprefix(site.url) for one in antmap.read(tmp_path / "site.warc.gz")]
    assert found[:2] == ["/", "/a"] and sorted(found[2:]) == ["/far", "/its-child", "/orphan"]
    assert asked(other) == {"/map.xml"}


@pytest.mark.parametrize(("seed", "options"), [("/", {"depth": 0}), ("/one.xml", {})])
def test_a_depth_or_a_list_keeps_the_sitemaps_of_robots_txt_out(site, fetch, seed, options):
    site.routes = {"/robots.txt": "Sitemap: /all.xml", "/one.xml": sitemap(f"{site.url}/"), "/": page()}
    assert fetch(site.url + seed, **options)[0].pages == 1 and "/all.xml" not in asked(site)


@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/html", "text/plain"])
@pytest.mark.parametrize("way", ["seed", "file", "link", "anchor"])
def test_a_feed_gives_its_entries_and_is_no_page(site, fetch, tmp_path, way, content_type):
    feed = rss(f"{site.url}/post")
    link = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    site.routes = {
        "/feed": (200, {"Content-Type": content_type}, feed),
        "/link": html("Home", f"<p>{PROSE}</p>", link),
        "/anchor": page("/feed"),
        "/post": page(),
    }
    write_files(tmp_path, {"feed.rss": feed})
    seeds = {"seed": f"{site.url}/feed", "file": str(tmp_path / "feed.rss")}
    fetch(seeds.get(way, f"{site.url}/{way}"), allow_private=way == "file")
    found = {one.url.removeprefix(site.url) for one in antmap.read(tmp_path / "site.warc.gz")}
    assert found - {f"/{way}"} == {"/post"}


@pytest.mark.parametrize(
    "feed",
    [
        '<rss><item><atom:link rel="self" href="/s"/><link><![CDATA[/a?x=1&copy=2]]></link></item>'
        "<!-- <item><link>/old</link></item> --><item><guid>http://h.example/b/c</guid></item>"
        '<item><guid isPermaLink="false">http://h.example/?p=1</guid></item></rss>',
        '<feed xml:base="/b/"><link href="/home"/><entry><source><link href="/s"/></source><content src="x"/>'
        "<link rel='enclosure' href='/e.mp3'/><link href='/a?x=1&amp;copy=2'/></entry>"
        '<entry><link rel="alternate" href="c"/></entry></feed>',
        '<rdf:RDF><channel><items/></channel><item rdf:about="x"><link>/a?x=1&copy=2</link></item>'
        "<item><description><![CDATA[</item><link>/no</link>]]></description><link>/b/c</link></item></rdf:RDF>",
    ],
)
def test_the_links_of_rss_and_atom(feed):
    assert xml_listing(feed, "http://h.example/").urls == ["http://h.example/a?x=1&copy=2", "http://h.example/b/c"]
    assert xml_listing(f"A note on feeds: {feed}") is None
