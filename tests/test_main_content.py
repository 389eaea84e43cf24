"""What is read of an HTML page: all of its article, and little else."""

import json
import random

import pytest

import antmap
from antmap.common.page import Document
from antmap.text.content import NoPage
from antmap.text.extract import extract
from samples import html, record, response, write_files

WORDS = "orchard pear graft bark blossom cider press ladder frost prune root harvest barrel wasp meadow hedge".split()


def prose(seed, count=40):
    return " ".join(random.Random(seed).choices(WORDS, k=count)).capitalize() + "."


def paragraphs(*seeds):
    return "".join(f"<p>{prose(seed)}</p>" for seed in seeds)


def content(markup, **fields):
    return extract(Document("page", "test", "html", markup, **fields))


def post(inside, around="", head=""):
    return html("Grafting pears", f"{around}<article><h1>Grafting pears</h1>{inside}</article>", head)


@pytest.mark.parametrize(
    "rest",
    [
        f"<figure><img src=a.png>{paragraphs(1)}",
        f"<figure><img src=a.png><figcaption>A pear{paragraphs(1)}",
        f"<figure><table><tr><td>{prose(1)}</table></figure>",
        f"<aside>Note{paragraphs(1, 2)}",
        f"<div class='text share'>{paragraphs(1, 2, 3)}</div>",
        f"<div class='cookie-wall'>{paragraphs(1, 2, 3)}</div>",
        f"<div class=comment>{paragraphs(*range(1, 9), *range(20, 24))}</div>",
        f"{paragraphs(13)}</article><table><tr><td>{prose(1)}<td>{prose(2)}</table>",
        f"<noscript>{paragraphs(1, 2, 3)}</noscript>",
        f"<form>{prose(1)}<br><br>{prose(2)}</form>",
        "".join(f"<div class=answer hidden>{paragraphs(seed)}</div>" for seed in (1, 2, 3, 4, 5, 6)),
        f"<div class=section id=cookies><h2>Cookies</h2>{paragraphs(1)}</div>",
        f"<pre><span class=comment>{prose(1)}</span></pre>",
    ],
)
def test_no_part_of_an_article_is_lost(rest):
    text = content(post(paragraphs(10, 11, 12) + rest)).body.text
    assert all(prose(seed) in text for seed in (1, 10, 11, 12))


@pytest.mark.parametrize(
    "furniture",
    [
        "<div role=dialog><p>We and our partners would like to store zebras on your device.</p></div>",
        "<dialog open>Zebras are welcome</dialog>",
        "<div id=respond><form><label>Your zebras</label><textarea></textarea></form></div>",
        "<div class=comment-list>" + f"<div><p>Zebras! {prose(5, 100)}</p></div>" * 4 + "</div>",
        "<p><a href=older.html>Counting zebras</a></p>",
        "<a rel=next href=newer.html>Next: zebras</a> &raquo;",
        "<ul class=shareButtons><li>Tell the zebras</ul>",
        "<p><ruby>梨<rp>(</rp><rt>zebras</rt><rp>)</rp></ruby></p>",
        "<noembed><b>zebras</b></noembed>",
    ],
)
def test_furniture_is_left_out(furniture):
    text = content(post(paragraphs(1, 2, 3) + furniture)).body.text
    assert prose(3) in text
    assert "zebras" not in text.lower()


def test_links_in_the_furniture_are_still_links():
    page = content(post(paragraphs(1, 2, 3), "<nav><a href=/about>About</a></nav>"))
    assert page.links == {"/about": "About"}
    assert "About" not in page.blocks


def test_a_forum_keeps_its_comments():
    posts = "".join(f"<div class=comment>{paragraphs(seed)}</div>" for seed in range(4))
    assert prose(3) in content(post(posts)).body.text


def test_a_list_of_links_keeps_them():
    links = "".join(f"<li><a href={number}.html>Chapter on pears number {number}</a>" for number in range(12))
    assert "Chapter on pears number 11" in content(post(f"{paragraphs(1, 2)}<ul>{links}</ul>")).blocks


@pytest.mark.parametrize("body", [prose(1, 90), f"<p>{prose(1, 90)}</p>"])
def test_an_article_that_only_json_ld_has(body):
    data = json.dumps({"@graph": [{"@type": "Article", "articleBody": body}]}).replace("</", "<\\/")
    page = content(post("<p>Subscribe.</p>", head=f"<script type='application/ld+json'>{data}</script>"))
    assert page.blocks == [prose(1, 90)]


@pytest.mark.parametrize("empty", ["<script src='a.js'/>", "<iframe src='a.html' />", "<nav/>", "<textarea/>"])
def test_self_closed_tags_in_xhtml(empty):
    markup = f"<html xmlns='http://www.w3.org/1999/xhtml'><body>{paragraphs(1, 2, 3, 4)}{empty}{paragraphs(5)}</body>"
    assert prose(5) in content(markup).blocks


@pytest.mark.parametrize(
    ("title", "heading"),
    [("Bristol | 404 | Old cars", "The Bristol 404"), ("Access denied - Help", "Sharing"), ("Login", "Authentication")],
)
def test_a_short_article_is_no_wall(title, heading):
    box = "<header><form><input type=password></form></header>"
    assert prose(1, 70) in content(html(title, f"{box}<main><h1>{heading}</h1><p>{prose(1, 70)}</p></main>")).blocks


def test_menus_do_not_hide_a_wall():
    menu = " | ".join(f"<a href=/{number}>The department of {word}</a>" for number, word in enumerate(WORDS * 3))
    with pytest.raises(NoPage, match="login wall"):
        content(html("Add a tree", f"<div>{menu}</div><p>You must be signed in to do that.</p>"))


@pytest.mark.parametrize("notice", ["Please ENABLE JavaScript.", "Loading…", "You Must Be Signed In."])
def test_a_notice_is_a_wall_only_where_there_is_little_else(notice):
    with pytest.raises(NoPage, match=r"empty shell|login wall"):
        content(html("Pears", f"<SCRIPT></SCRIPT><p>{notice}</p>"))
    assert notice in content(html("Pears", f"<SCRIPT></SCRIPT><p>{notice}</p><p>{prose(1, 70)}</p>")).blocks


def test_a_large_page_may_be_nested_far_deeper_than_is_usual():
    assert content(html("Pears", "<br>" * 2000 + "<div>" * 500 + prose(1, 70))).blocks == [prose(1, 70)]


def test_the_latest_usable_capture_counts(tmp_path):
    captures = [
        (post(paragraphs(1)), "2021-01-01T00:00:00Z"),
        (post(paragraphs(2)), "2022-01-01T00:00:00Z"),
        (html("Just a moment...", "Checking your browser"), "2023-01-01T00:00:00Z"),
    ]
    records = (record("http://orchard.test/", response(markup), date=date) for markup, date in captures)
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    pile = antmap.read(tmp_path / "a.warc")
    assert [page.date[:4] for page in pile] == ["2022"]
    assert [page.date[:4] for page in antmap.cluster(pile).pages] == ["2022"]


@pytest.mark.parametrize(
    ("head", "url"),
    [("<meta property=og:site_name content='Orchard News'>", ""), ("", "https://www.orchard-news.test/pears")],
)
def test_the_headline_is_the_title_where_that_only_names_the_site(head, url):
    markup = html("Orchard News", f"<h1>Orchard News</h1><h2>Grafting pears</h2>{paragraphs(1)}", head)
    assert content(markup, url=url).title == "Grafting pears"


def test_a_title_that_a_whole_site_has_gives_way_to_headings(tmp_path):
    pages = {f"{word}.html": html("My homepage", f"<h1>On {word}</h1>{paragraphs(word)}") for word in WORDS}
    write_files(tmp_path, pages)
    assert {page.title for page in antmap.cluster(antmap.read(tmp_path)).pages} == {f"On {word}" for word in WORDS}


@pytest.mark.parametrize(
    ("head", "inside", "url", "published"),
    [
        ('<script type=application/ld+json>[{"datePublished": "2021-04-12"}]</script>', "", "", "2021-04-12"),
        ('<script type=application/ld+json>{"datePublished": "2021-04-12",}</script>', "", "", "2021-04-12"),
        ("<meta name=DC.date content='12 April 2021'>", "", "", "2021-04-12"),
        ("<meta property=article:published_time content=2021-04-12T00:30+02:00>", "", "", "2021-04-12T00:30:00+02:00"),
        ("", "<time class=updated datetime=2022-01-01></time><time datetime=2021-04-12></time>", "", "2021-04-12"),
        ("", "<div id=comments><time datetime=2022-01-01></time></div>", "", ""),
        ("", "", "https://orchard.test/2021/04/12/pears", "2021-04-12"),
        ("", "", "https://orchard.test/2021/04/pears.html", "2021-04"),
        ("", "", "https://orchard.test/2021/04/", ""),
        ("<meta name=date content=03/04/2021>", "", "", ""),
    ],
)
def test_the_date_of_publication(head, inside, url, published):
    aside = "<aside><time datetime=2023-05-05></time></aside>"
    assert content(post(paragraphs(1) + inside, aside, head), url=url).published == published


def test_posts_that_listings_repeat_keep_their_text(tmp_path):
    footer = "<p>This blog is written on Sundays by somebody who has far too many trees to look after.</p>"
    posts = [paragraphs(*range(10 * number, 10 * number + 3)) for number in range(12)]
    pages = {
        f"post{n}.html": html(f"On {WORDS[n]}", post + paragraphs(500 + n) + footer) for n, post in enumerate(posts)
    }
    for step in 2, 3, 4:
        pages |= {f"tag{step}{n}.html": html("Tag", "".join(posts[n::step]) + footer) for n in range(step)}
    write_files(tmp_path, pages)
    atlas = antmap.cluster(antmap.read(tmp_path))
    assert {page.word_count for page in atlas.pages if page.id.startswith("post")} == {160}


def test_widgets_that_many_sites_share_go_and_stories_that_they_share_stay():
    widget = "This site uses a plug-in to keep out spam."
    own = [{"url": f"https://own{n}.test/a", "text": f"{prose(n, 90)}\n{widget}"} for n in range(8)]
    story = "\n".join(prose(seed, 15) for seed in range(100, 106))
    shared = [{"url": f"https://news{n}.test/a", "text": f"{prose(50 + n, 30)}\n{story}"} for n in range(8)]
    atlas = antmap.cluster(own + shared)
    assert atlas.text("https://own0.test/a") == prose(0, 90)
    assert atlas.text("https://news0.test/a").endswith(story)


@pytest.mark.parametrize("other", ["shed/default.html", "shed.html"])
def test_a_link_finds_its_own_file_beside_an_index(tmp_path, other):
    links = f"<a href={other}>one</a> <a href=barn/>two</a>"
    pages = {"index.html": links, "shed/index.html": "", other: "", "barn/default.html": ""}
    write_files(tmp_path, {name: html(name, paragraphs(name) + more) for name, more in pages.items()})
    linked = {page.id for page in antmap.cluster(antmap.read(tmp_path)).pages if page.links_in}
    assert linked == {other, "barn/default.html"}


def test_site_and_published_follow_kept_columns_and_give_way_to_them(tmp_path):
    rows = [{"url": f"https://orchard.test/2021/04/{word}", "text": prose(word), "site": "mine"} for word in WORDS]
    antmap.cluster(rows, columns=antmap.Columns(keep="site")).export(tmp_path / "rows.jsonl")
    row = json.loads((tmp_path / "rows.jsonl").read_text().splitlines()[0])
    assert (row["site"], row["antmap_site"], row["published"]) == ("mine", "orchard.test", "2021-04")
