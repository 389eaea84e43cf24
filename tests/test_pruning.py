"""`--prune` removes what is known to be gone, and nothing else; and what it removes leaves no trace."""

import json
import os
import random
import subprocess
import sys
import time

import pytest

import antmap
from samples import gzipped, html, record, response, sentence, subject_rows, write_files, write_jsonl
from test_editing import assert_whole
from test_output import snapshot


def page(seed, *links):
    text = sentence("goats", random.Random(seed), 60)
    return html("", f"<p>{text}</p>" + "".join(f'<a href="{link}">more</a>' for link in links))


@pytest.fixture
def farm_site(site, cli):
    """/leaf is reached only through /hub and /inner, and /target only through a redirect."""
    site.routes = {
        "/": page(0, "/hub", "/a", "/b", "/go", "/admin"),
        "/hub": page(1, "/inner"),
        "/inner": page(2, "/leaf"),
        "/go": (302, {"Location": "/target"}),
        "/admin": (403, {}),
        "/login": html("Log in", '<input type="password">'),
        "/moved": page(9),
    }
    site.routes |= {path: page(path) for path in ("/leaf", "/a", "/b", "/target")}
    cli("cluster", site.url, "-o", "out", "--delay", 0)
    return site


def removed(cli, site, *source):
    before = {page.id for page in antmap.load("out").pages}
    status, _, errors = cli("add", "out", *(source or [site.url]), "--prune")
    assert status == 0, errors
    return sorted(id.removeprefix(site.url) for id in before - {page.id for page in antmap.load("out").pages})


@pytest.mark.parametrize(
    ("routes", "gone"),
    [
        ({"/a": (404, {}), "/b": (410, {})}, ["/a", "/b"]),
        ({"/": page(0, "/hub", "/b", "/go", "/admin")}, ["/a"]),
        ({"/hub": (404, {})}, ["/hub", "/inner", "/leaf"]),
        ({"/a": (301, {"Location": "/moved"})}, ["/a"]),
        ({"/go": (404, {})}, ["/target"]),
        ({"/hub": (500, {}), "/a": (404, {})}, ["/a"]),
        ({"/hub": (403, {})}, []),
        ({"/hub": html("Just a moment...", "Checking your browser.")}, []),
        ({"/hub": (302, {"Location": "/login"}), "/a": (301, {"Location": "/login"})}, []),
        ({"/hub": (302, {"Location": "/"})}, []),
        ({"/go": (503, {})}, []),
        ({"/go": (302, {"Location": "/login"})}, []),
        ({"/robots.txt": "User-agent: *\nDisallow: /hub"}, []),
        ({"/hub": (200, {"X-Robots-Tag": "nofollow"}, page(1, "/inner")), "/a": (404, {})}, ["/a"]),
        ({"/": page(0, "/hub", "/b", "/go", "/cat.png") + '<a rel="nofollow" href="/cart">cart</a>'}, ["/a"]),
    ],
)
def test_a_crawl_prunes_only_what_is_gone_however_often_it_is_repeated(cli, farm_site, routes, gone):
    farm_site.routes |= routes
    assert [removed(cli, farm_site), removed(cli, farm_site)] == [gone, []]


@pytest.mark.parametrize("listing", ["/map.xml", "/feed"])
@pytest.mark.parametrize(
    ("answer", "gone"),
    [
        ((500, {}), []),
        ((403, {}), []),
        (html("Just a moment...", "Checking your browser."), []),
        ((404, {}), ["/moved"]),
    ],
)
def test_a_page_that_only_a_failing_sitemap_or_feed_lists_stays(cli, farm_site, listing, answer, gone):
    farm_site.routes["/robots.txt"] = "Sitemap: /map.xml"
    farm_site.routes["/a"] += '<link rel="alternate" type="application/atom+xml" href="/feed">'
    farm_site.routes[listing] = {
        "/map.xml": f"<urlset><loc>{farm_site.url}/moved</loc></urlset>",
        "/feed": '<feed><entry><link href="/moved"/></entry></feed>',
    }[listing]
    assert "1 added" in cli("add", "out", farm_site.url)[1]
    farm_site.routes[listing] = answer
    assert removed(cli, farm_site) == gone


def test_a_page_that_drops_off_a_typed_feed_stays(cli, farm_site):
    entries = [f'<entry><link href="{path}"/></entry>' for path in ("/a", "/b", "/leaf")]
    farm_site.routes["/feed.xml"] = f"<feed>{''.join(entries)}</feed>"
    cli("cluster", f"{farm_site.url}/feed.xml", "-o", "out", "--overwrite")
    farm_site.routes |= {"/feed.xml": f"<feed>{''.join(entries[1:])}</feed>", "/b": (404, {})}
    assert removed(cli, farm_site, f"{farm_site.url}/feed.xml") == ["/b"]


@pytest.mark.parametrize(
    "for_strangers", [{"/hub": (404, {})}, {"/hub": (301, {"Location": "/"})}, {"/": page(0, "/a", "/b", "/go")}]
)
def test_pages_behind_a_login_are_not_pruned_without_it(cli, farm_site, for_strangers):
    def answer(handler):
        routes = for_members if handler.headers["X-Key"] else for_members | for_strangers
        return routes.get(handler.path, (404, {}))

    for_members = farm_site.routes
    farm_site.routes = {"*": answer}
    login = "--header", "X-Key: 1"
    cli("add", "out", farm_site.url, *login)
    assert removed(cli, farm_site) == removed(cli, farm_site) == []
    _, output, errors = cli("add", "out", farm_site.url)
    assert "no page counts as gone" in errors and "--login" not in output
    del for_members["/a"]
    assert removed(cli, farm_site, farm_site.url, *login) == ["/a"]
    assert removed(cli, farm_site, farm_site.url, "--header", "") == ["/hub", "/inner", "/leaf"]


def test_a_page_with_the_name_of_a_script_is_pruned_like_any_other(cli, farm_site):
    farm_site.routes |= {"/a": page(3, "/D3.js"), "/D3.js": page(4)}
    cli("add", "out", farm_site.url)
    farm_site.routes["/D3.js"] = (403, {})
    assert removed(cli, farm_site) == []
    farm_site.routes["/D3.js"] = (404, {})
    assert removed(cli, farm_site) == ["/D3.js"]


def test_pages_behind_a_failing_frameset_stay(cli, farm_site):
    farm_site.routes["/hub"] = '<frameset><frame src="/inner"></frameset>'
    cli("cluster", farm_site.url, "-o", "out", "--delay", 0)
    farm_site.routes["/hub"] = (500, {})
    assert removed(cli, farm_site) == removed(cli, farm_site) == []
    farm_site.routes["/hub"] = (404, {})
    assert removed(cli, farm_site) == ["/inner", "/leaf"]


def test_the_summary_counts_the_pages_that_stay(cli, farm_site):
    farm_site.routes["/hub"] = (500, {})
    assert "so they stay (3)" in cli("add", "out", farm_site.url, "--prune")[1]


@pytest.mark.parametrize("limit", [["--max-pages", 3], ["--depth", 1], ["--exclude", "hub"]])
def test_a_limited_crawl_prunes_only_its_404s_and_its_limit_is_remembered(cli, farm_site, limit):
    farm_site.routes["/a"] = (404, {})
    assert removed(cli, farm_site, farm_site.url, *limit) == ["/a"]
    farm_site.requests.clear()
    assert removed(cli, farm_site) == [] and "/leaf" not in farm_site.paths()


def test_a_site_is_the_same_source_however_its_url_is_spelled(cli, farm_site):
    farm_site.routes["/"] = farm_site.routes["/index.html"] = page(0, "/", "/hub", "/go")
    assert removed(cli, farm_site, f"{farm_site.url.upper()}/index.html") == ["/a", "/b"]
    assert len(antmap.load("out").state.sources) == 1


def test_a_site_on_another_host_is_asked_for_and_then_not_doubled(cli, farm_site):
    other = farm_site.url.replace("127.0.0.1", "localhost")
    name = antmap.load("out").pages[0].source
    assert f"--source {name}" in cli("add", "out", other, "--delay", 0)[2]
    farm_site.routes["/a"] = page("other")
    assert "0 added, 7 updated, 0 removed" in cli("add", "out", other, "--source", name, "--prune")[1]


@pytest.mark.parametrize("ending", ["whole", "a limit", None])
def test_our_archives_say_whether_their_crawl_was_whole(tmp_path, ending):
    pages = [record(f"https://farm.example/{n}", response(page(n))) for n in range(3)]
    start = record("", b"software: antmap/1\r\n", "warcinfo")
    end = [record("", f"antmap-ending: {ending}".encode(), "metadata")] if ending else []
    file = write_files(tmp_path, {"a.warc.gz": gzipped(pages)}) / "a.warc.gz"
    atlas = antmap.cluster(antmap.read(file))
    file.write_bytes(gzipped([start, pages[0], *end]))
    assert len(atlas.add(antmap.read(file), prune=True).removed) == (2 if ending == "whole" else 0)


@pytest.mark.parametrize(
    ("links", "date", "gone"), [((), "2024-02-01", 2), (("/1",), "2024-02-01", 0), ((), "2023-01-01", 0)]
)
def test_another_archive_is_whole_unless_it_links_to_a_missing_page_or_is_older(tmp_path, links, date, gone):
    pages = [record(f"https://farm.example/{n}", response(page(n, f"/{n + 1}"))) for n in range(3)]
    file = write_files(tmp_path, {"a.warc": b"".join(pages)}) / "a.warc"
    atlas = antmap.cluster(antmap.read(file))
    file.write_bytes(record("https://farm.example/0", response(page(0, *links)), date=date))
    assert len(atlas.add(antmap.read(file), prune=True).removed) == gone


@pytest.mark.filterwarnings("ignore::antmap.AntmapWarning")
@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"a.txt": ""}, {}),
        ({"a.txt": html("404 Not Found", "")}, {}),
        ({"t.jsonl": ""}, {}),
        ({"t.jsonl": '{"text": "star dust"}\n{"text": "rye bread"}\n{"text": "wo'}, {}),
        ({"t.jsonl": '{"name": "star dust"}'}, {}),
        ({}, {"exclude": ["a.txt", "*.jsonl"]}),
    ],
)
def test_what_cannot_be_read_in_a_folder_stays_and_blocks_nothing_else(tmp_path, files, options):
    write_files(tmp_path, {"a.txt": "goat milk", "b.txt": "goat wool", "c.txt": "hen"})
    write_jsonl(tmp_path / "t.jsonl", [{"text": text} for text in ("star dust", "rye bread", "wool")])
    atlas = antmap.cluster(antmap.read(tmp_path))
    write_files(tmp_path, files)
    (tmp_path / "b.txt").unlink()
    growth = atlas.add(antmap.read(tmp_path, **options), prune=True)
    assert growth.removed == ["b.txt"] and growth.unconfirmed


def test_a_damaged_table_prunes_nothing(cli, farm):
    cli("cluster", farm)
    farm.write_bytes(farm.read_bytes()[:3000])
    _, output, errors = cli("add", "antmap-out", farm, "--prune")
    assert "0 removed" in output and "so they stay" in output and "is not JSON" in errors


@pytest.mark.parametrize("words", [8, 40])
@pytest.mark.parametrize("how", ["removed", "updated"])
def test_words_that_only_pages_had_that_are_gone_are_in_no_file(tmp_path, how, words):
    rows = [row | {"text": " ".join(row["text"].split()[:words])} for row in subject_rows(150)]
    secret = [
        row | {"url": f"https://farm.example/zorblax/{row['id']}", "text": row["text"] + " Zorblax takeover." * 9}
        for row in rows[:360:3]
    ]
    for row in secret:
        row["html"] = html("Zorblax", f'<p>{row.pop("text")}</p><a href="/home">Zorblax {row["id"]}</a>')
    others = [row for row in rows if row not in rows[:360:3]] + [
        {"id": "home", "url": "https://farm.example/home", "text": "home"}
    ]
    antmap.cluster(secret + others, topics=3, source="site").save(tmp_path)
    with antmap.editing(tmp_path) as atlas:
        before = atlas.topics
        assert "Zorblax" in str(before)
        atlas.merge(*atlas.labels[120:122])
    with antmap.editing(tmp_path) as atlas:
        others_name = atlas.pages[120].topic_name
        atlas.add(others + rows[:360:3] * (how == "updated"), source="site", prune=True)
    assert_whole(atlas)
    assert atlas.search("zorblax") == [] and others_name in [topic.name for topic in atlas.topics]
    assert [name for name, data in snapshot(tmp_path).items() if b"zorb" in data.lower()] == []


def test_a_given_name_is_never_dropped_in_silence():
    atlas = antmap.cluster(subject_rows(60, ["goats", "stars", "bread"]), topics=3, source="site")
    for topic, name in zip(atlas.labels, ["Dairy", "Sky", "Bakery"], strict=False):
        atlas.rename(topic, name)
    with pytest.warns(antmap.AntmapWarning, match="'Bakery' is gone"):
        atlas.add(subject_rows(60, ["goats", "stars"]), source="site", prune=True)
    with pytest.warns(antmap.AntmapWarning, match="the name '(Dairy|Sky)' is gone"):
        atlas.merge(*atlas.labels[:2])


def test_two_crawls_at_once_both_add_the_whole_site(farm_site, tmp_path):
    command = [sys.executable, "-m", "antmap", "add", "out", farm_site.url, "--prune", "--delay", "0.05"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert all("0 removed, 7 unchanged" in run.communicate()[0] for run in runs)
    assert [len(list(antmap.read(file))) for file in tmp_path.glob("out/crawl-*")] == [7] * 3


@pytest.mark.parametrize(("hours", "options", "resumes"), [(1, [], True), (25, [], False), (25, ["--resume"], True)])
def test_an_old_part_is_not_resumed_unasked(cli, farm_site, tmp_path, hours, options, resumes):
    def interrupt(_):
        crawler.kill()

    farm_site.routes["/leaf"], leaf = interrupt, farm_site.routes["/leaf"]
    with subprocess.Popen([sys.executable, "-m", "antmap", "add", "out", farm_site.url]) as crawler:
        pass
    [part] = tmp_path.glob("out/.crawl-*.part")
    os.utime(part, (time.time() - 3600 * hours,) * 2)
    farm_site.routes["/leaf"] = leaf
    farm_site.requests.clear()
    output = cli("add", "out", farm_site.url, "--prune", *options)[1]
    assert ("/" not in farm_site.paths()) == ("from an earlier run" in output) == resumes
    assert json.loads(cli("history", "out", "--json")[1]) == []
