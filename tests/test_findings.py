"""Competing pages, broken links, changes and suggested actions."""

import random
import shutil
from pathlib import Path

import pytest

import antmap
from samples import gzipped, html, made_up_subjects, made_up_word, record, response, write_files
from test_audit import sheets
from test_leaks import HEX
from test_output import snapshot


def article(number, words=160):
    """A text on a subject of its own, in paragraphs of twenty words."""
    draw = random.Random(number)
    drawn = [
        made_up_word(draw.choice([draw.randrange(10, 60), 1000 + 30 * number + draw.randrange(30)]))
        for _ in range(words)
    ]
    return [" ".join(drawn[start : start + 20]) for start in range(0, words, 20)]


def rewritten(paragraphs, seed=0):
    draw = random.Random(seed)
    return [" ".join(draw.sample(text.split(), 20)) for text in draw.sample(paragraphs, len(paragraphs) * 5 // 8)]


def row(id, paragraphs, **more):
    return {"id": id, "url": f"https://site.example/{id}", "text": "\n".join(paragraphs)} | more


def page(number, links="", footer=""):
    text = "".join(f"<p>{paragraph}.</p>" for paragraph in article(number))
    return html(
        made_up_word(number + 100), f"<main>{text}<p>See {links} for more on this.</p></main><footer>{footer}</footer>"
    )


def pairs_of(atlas):
    return {frozenset((pair.page, pair.other)) for pair in atlas.competing_pages}


def test_competing_pages_are_found_in_groups_with_the_better_linked_first():
    rows = [row(f"a{n}", article(n), title=f"Page {n}") for n in range(40)]
    rows += [row(f"b{n}", rewritten(article(n)), title=f"Page {n + 40}") for n in range(10)]
    rows += [row("c0", rewritten(article(0), seed=1))]
    rows[30]["links"] = ["/b1"]
    atlas = antmap.cluster(rows)
    planted = {frozenset((f"a{n}", f"b{n}")) for n in range(10)} | {frozenset(("a0", "c0"))}
    assert planted <= pairs_of(atlas) <= planted | {frozenset(("b0", "c0"))}
    by_other = {pair.other: pair for pair in atlas.competing_pages}
    assert (by_other["a1"].page, by_other["a1"].links_in, by_other["b2"].page) == ("b1", 1, "a2")
    assert by_other["b0"].group == by_other["c0"].group != by_other["b2"].group
    assert all(phrase in rows[2]["text"] for phrase in by_other["b2"].shared_phrases) and by_other["b2"].shared_phrases
    actions = {one.page: (one.action, one.target) for one in atlas.to_review}
    assert actions["a1"] == ("merge into", "b1")
    atlas.remove("b1")
    assert frozenset(("a1", "b1")) not in pairs_of(atlas)


def test_copies_other_sites_other_formats_and_series_do_not_compete():
    rows = [row(f"a{n}", article(n)) for n in range(40)]
    rows += [row("copy", article(0)), row("far", rewritten(article(1)), url="https://other.example/a")]
    rows += [row("guide.html", article(50)), row("guide.pdf", rewritten(article(50)))]
    rows += [row("again", rewritten(article(2)), url=rows[2]["url"])]
    rows += [row(f"r{n}", rewritten(article(60 + n // 2), n), title=f"Release 1.{n}") for n in range(10)]
    rows += [row(f"m{n}", rewritten(article(70, 640), n), title=f"Minutes {made_up_word(n)}") for n in range(12)]
    assert not antmap.cluster(rows).competing_pages


@pytest.fixture
def shop(site):
    footer = '<a href="/terms">Terms</a>'
    site.routes = {f"/{n}": page(n, footer=footer) for n in range(12)}
    links = {
        0: '<a href="/lost?utm_source=x">the lost page</a> <a href="/old">the old name</a>',
        1: '<a href="/docs">without a slash</a> <a href="/café">a café</a>',
        2: '<a href="/docs/">with a slash</a> <a href="/5">the fifth</a> <a href="/private">private</a>',
        3: f'<a href="/round">round</a> <a href="/astray">astray</a> <a href="/down?sid={HEX}">down</a>',
    }
    site.routes |= {f"/{n}": page(n, links[n], footer) for n in links}
    site.routes["/"] = html("Home", "".join(f'<a href="{path}">page {path}</a> ' for path in site.routes))
    moves = {"/old": "/older", "/older": "/named", "/docs": "/docs/", "/round": "/about", "/about": "/round"}
    site.routes |= {path: (301, {"Location": to}) for path, to in (moves | {"/astray": "/nowhere"}).items()}
    site.routes |= {"/named": page(20), "/docs/": page(21), "/private": (403, {}), f"/down?sid={HEX}": (500, {})}
    hidden = {"/alone": page(22), "/x": page(23, '<a href="/y">y</a>'), "/y": page(24, '<a href="/x">x</a>')}
    entries = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in hidden)
    site.routes |= hidden | {"/sitemap.xml": f"<urlset>{entries}</urlset>"}
    site.routes["/robots.txt"] = f"Sitemap: {site.url}/sitemap.xml"
    return site


def test_a_site_that_is_crawled_twice(cli, shop, tmp_path):
    def short(*cells):
        return tuple(cell.removeprefix(shop.url) for cell in cells)

    def broken():
        links = antmap.load("out").broken_links
        return {short(link.page, link.target, link.anchor, link.problem, link.leads_to) for link in links}

    assert "Broken links, to 8 targets" in cli("cluster", shop.url, "-o", "out", "--delay", 0)[1]
    expected = {
        ("/0", "/lost", "the lost page", "not found", ""),
        ("/0", "/old", "the old name", "redirect", "/named"),
        ("/1", "/docs", "without a slash", "redirect", "/docs/"),
        ("/1", "/caf%C3%A9", "a café", "not found", ""),
        ("/3", "/round", "round", "redirect loop", ""),
        ("/3", "/astray", "astray", "redirect to not found", "/nowhere"),
        ("/3", "/down", "down", "error", ""),
        *((f"/{n}", "/terms", "Terms", "not found", "") for n in range(12)),
    }
    assert broken() == expected
    atlas = antmap.load("out")
    assert [link.in_menu for link in atlas.broken_links] == [True] + [False] * 7 + [True] * 11
    assert {short(one.page)[0] for one in atlas.to_review if "orphan" in one.why} == {"/alone", "/x", "/y"}
    assert sum(topic.orphans for topic in atlas.topics) == 3 and not atlas.changes
    assert "the lost page" in cli("show", "out", "--page", f"{shop.url}/0")[1]

    shop.routes["/4"] = shop.routes["/4"].replace(article(4)[0], article(30)[0]).replace(article(4)[1], article(30)[1])
    shop.routes["/lost"] = page(31)
    del shop.routes["/5"]
    output = cli("add", "out", shop.url, "--prune")[1]
    assert "changed: 2" in output and "% of its text" in output and "gone" in output
    changes = {short(one.page, one.change): one for one in antmap.load("out").changes}
    assert set(changes) == {("/lost", "new"), ("/4", "changed"), ("/5", "gone")}
    assert changes["/4", "changed"].share_changed == pytest.approx(0.25, abs=0.03)
    assert changes["/5", "gone"].topic == next(one.topic for one in atlas.pages if one.id == f"{shop.url}/5")
    now = {link for link in expected if link[0] != "/5" and link[1] != "/lost"}
    assert broken() == now | {("/2", "/5", "the fifth", "not found", ""), ("/", "/5", "page /5", "not found", "")}

    cli("export", "out", "audit.xlsx")
    found = sheets(tmp_path / "audit.xlsx")
    assert {short(*cells[:2]) for cells in found["Changes"][1:]} == set(changes)
    assert {short(*cells[:3]) for cells in found["Broken links"][1:]} == {link[:3] for link in broken()}
    assert found["Competing pages"][0][:3] == ["page", "other", "similarity"]
    assert not antmap.load("out").apply("audit.xlsx").moved
    assert HEX.encode() not in (tmp_path / "out/atlas.sqlite").read_bytes()
    cli("undo", "out")
    assert broken() == expected and not antmap.load("out").changes
    cli("remove", "out", f"{shop.url}/0")
    assert not any(b"the lost page" in data for name, data in snapshot(tmp_path / "out").items() if "undo" not in name)


def test_a_later_archive_breaks_the_links_of_pages_that_it_lacks(tmp_path):
    pages = [record(f"https://a.example/{n}", response(page(n, '<a href="/1">one</a>'))) for n in range(4)]
    later = [
        record("https://a.example/1", response("", "410 Gone"), date="2025-01-01T00:00:00Z"),
        record("https://a.example/9", response(page(9))),
        record("https://a.example/9", response("", "404 Not Found"), date="2020-01-01T00:00:00Z"),
    ]
    write_files(tmp_path, {"a.warc.gz": gzipped(pages), "b.warc.gz": gzipped(later)})
    atlas = antmap.cluster(antmap.read(tmp_path / "a.warc.gz"))
    atlas.add(antmap.read(tmp_path / "b.warc.gz"))
    assert [(link.page[-1], link.anchor, link.status) for link in atlas.broken_links] == [
        (n, "one", 410) for n in "023"
    ]
    assert {(one.page[-1], one.change) for one in atlas.changes} == {("1", "gone"), ("9", "new")}


def test_missing_files_of_a_saved_site(tmp_path):
    fine = '<a href="0.html">a</a> <a href="../logo.png">b</a> <a href="../../up.html">c</a> <a href="/root">d</a>'
    files = {f"docs/{n}.html": page(n, fine) for n in range(4)} | {"logo.png": b"\x89PNG"}
    files["docs/4.html"] = page(4, '<a href="new%20one.html#top">soon</a> <a href="../docs/">folder</a>')
    atlas = antmap.cluster(antmap.read(write_files(tmp_path, files)))
    [link] = atlas.broken_links
    assert (link.page, link.target, link.anchor, link.problem) == (
        "docs/4.html",
        "docs/new one.html",
        "soon",
        "missing file",
    )
    atlas.add(antmap.read(write_files(tmp_path, {"docs/new one.html": page(5)})))
    assert not atlas.broken_links


def test_a_few_pages_saved_from_a_site_have_no_missing_files(tmp_path):
    write_files(tmp_path, {f"{n}.html": page(n, '<a href="about.html">about</a>') for n in range(4)})
    assert not antmap.cluster(antmap.read(tmp_path)).broken_links


@pytest.mark.parametrize("text", [True, False])
def test_changes_follow_later_edits(text):
    rows = made_up_subjects(3, 15)
    atlas = antmap.cluster(rows, topics=3, source="rows", text=text)
    gone = next(page for page in atlas.pages if page.topic == 2)
    rows = [row for row in rows if row["id"] != gone.id]
    rows[0] = rows[0] | {"text": " ".join(rows[0]["text"].split()[:60])}
    atlas.add(rows, source="rows", prune=True)

    def changes():
        return {one.change: one for one in atlas.changes}

    assert 0.3 < changes()["changed"].share_changed < 0.55 and changes()["gone"].topic == 2
    atlas.move([row["id"] for row in rows[:2]], new="Short")
    atlas.merge(1, 2)
    assert (changes()["changed"].topic_name, changes()["gone"].topic) == ("Short", 1)
    atlas.regroup()
    assert changes()["gone"].topic is None
    atlas.remove(rows[0]["id"])
    assert list(changes()) == ["gone"]


@pytest.mark.parametrize(
    "file", sorted((Path(__file__).parent / "atlases").glob("*.sqlite")), ids=lambda file: file.stem
)
def test_every_format_gives_its_findings(file, tmp_path):
    atlas = antmap.load(shutil.copy(file, tmp_path / "atlas.sqlite"))
    atlas.export(tmp_path / "audit.xlsx")
    found = sheets(tmp_path / "audit.xlsx")
    assert [cells[0] for cells in found["To review"][1:]] == [one.page for one in atlas.to_review]
    assert len(found["Changes"]) - 1 == len(atlas.changes)
