"""What crawlers, search APIs and WordPress export."""

import json

import pandas as pd
import pytest

import antmap
from antmap.common.page import Document
from antmap.common.settings import ReadOptions
from antmap.sources.given import open_sources
from samples import write_files

URL = "https://farm.example/goats"
SHEEP = "https://farm.example/sheep"
GONE = "https://farm.example/gone"
MARKDOWN = "![a goat](https://farm.example/goat.png) Goats *climb*."
PUBLISHED = "2024-03-13T23:30:00-05:00"
FIRECRAWL = [
    {
        "markdown": MARKDOWN,
        "links": [SHEEP],
        "metadata": {"title": "Goats & kids", "description": "Of goats", "sourceURL": URL, "statusCode": 200},
    },
    {"markdown": "Sorry", "links": [], "metadata": {"title": "Sorry", "sourceURL": GONE, "statusCode": 404}},
]
CRAWL4AI = [
    {
        "url": URL,
        "success": True,
        "status_code": 301,
        "html": "<p>Menu",
        "cleaned_html": "<p>Menu",
        "markdown": {"raw_markdown": MARKDOWN, "references_markdown": "[1]", "fit_markdown": "", "fit_html": ""},
        "links": {"internal": [{"href": SHEEP, "text": "our sheep"}], "external": []},
        "media": {"images": [{"src": "goat.png"}]},
        "metadata": {"title": "Goats & kids", "description": None},
        "error_message": "",
    },
    {"url": GONE, "success": False, "html": "", "markdown": None, "metadata": None, "error_message": "Timed out"},
]
APIFY = [
    {
        "url": url,
        "crawl": {"loadedUrl": url, "loadedTime": "2025-01-02T03:04:05.678Z", "httpStatusCode": status},
        "metadata": {"canonicalUrl": url, "title": "Goats & kids", "headers": {"date": "x", "link": "y"}},
        "text": "Goats climb.",
        "html": None,
        "markdown": MARKDOWN,
    }
    for url, status in ((URL, 200), (GONE, 404))
]
WORDPRESS = [
    {
        "id": 7,
        "date": "2024-03-13T23:30:00",
        "date_gmt": "2024-03-14T04:30:00",
        "guid": {"rendered": "https://farm.example/?p=7"},
        "link": URL,
        "title": {"rendered": "Goats &#038; kids"},
        "content": {"rendered": f'\n<p>Goats <a href="{SHEEP}">climb</a>.</p>\n', "protected": False},
        "excerpt": {"rendered": "<p>Of goats</p>"},
        "_links": {"self": [{"href": "https://farm.example/wp-json/wp/v2/posts/7"}]},
    }
]


def with_slashes(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    parts = (with_slashes(inner, f"{path}/{name}".lstrip("/")) for name, inner in items)
    return {name: cell for part in parts for name, cell in part.items()}


SAVERS = {
    "list.json": json.dumps,
    "answer.json": lambda rows: json.dumps({"success": True, "total": len(rows), "data": rows}, indent=1),
    "rows.jsonl": lambda rows: "\n".join(map(json.dumps, rows)),
    "slashes.csv": lambda rows: pd.DataFrame(map(with_slashes, rows)).to_csv(index=False),
    "dots.csv": lambda rows: pd.json_normalize(rows).to_csv(),
    "objects.csv": lambda rows: pd.DataFrame(rows).to_csv(),
}


@pytest.fixture
def save(tmp_path):
    return lambda name, content: write_files(tmp_path, {name: content}) / name


def documents(path, **columns):
    entries = open_sources([path])[0].entries(ReadOptions(columns=antmap.Columns(**columns)))
    return [entry for entry in entries if isinstance(entry, Document)]


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("rows", [FIRECRAWL, CRAWL4AI, APIFY, WORDPRESS], ids=["firecrawl", "c4ai", "apify", "wp"])
def test_an_export_however_it_was_saved(save, rows, name):
    pile = antmap.read(save(name, SAVERS[name](rows)))
    [page] = pile
    assert (page.url, page.title, page.text) == (URL, "Goats & kids", "Goats climb.")
    assert list(page.links) == ([] if rows is APIFY else [SHEEP])
    assert page.date == ("2025-01-02T03:04:05Z" if rows is APIFY else "2024-03-13T23:30:00Z" * (rows is WORDPRESS))
    assert [skip.id for skip in pile.skipped] == [GONE] * (len(rows) - 1)


def test_nested_fields_can_be_chosen(save):
    row = {"success": True, "data": {"markdown": MARKDOWN, "metadata": {"language": "en", "publishedTime": PUBLISHED}}}
    path = save("one.jsonl", f"{json.dumps(row)}\n" * 2)
    first, _ = documents(path, text="data.markdown", keep="data.metadata.language")
    assert (first.format, first.published, first.kept) == ("markdown", PUBLISHED, {"data.metadata.language": "en"})


def test_only_the_pages_own_fields_count(save):
    row = {
        "text": "goat",
        "author": {"url": SHEEP, "title": "Dr"},
        "success": False,
        "error": "none",
        "published": True,
    }
    row |= {"source": {"id": "farm-news", "url": SHEEP}, "meta": {"id": "batch-7"}}
    [page] = antmap.read(save("t.json", json.dumps([row])))
    assert (page.id, page.url, page.title, page.text) == ("1", "", "", "goat")


def test_outlinks_may_be_a_count(save):
    [counted] = documents(save("a.csv", f"Address,Title 1,Outlinks\n{URL},Goats,12\n"))
    [listed] = documents(save("b.csv", "id,title,links\n1,Goats,12\n"))
    assert (list(counted.links), list(listed.links)) == ([], ["12"])


def wxr(*items):
    return (
        '\n<?xml version="1.0" encoding="UTF-8" ?>\n<!-- An export -->\n<rss version="2.0"\n'
        ' xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/" xmlns:wp="http://wordpress.org/export/1.2/"\n'
        ' xmlns:content="http://purl.org/rss/1.0/modules/content/">\n<channel><title>Farm</title>\n'
        + "\n".join(items)
        + "</channel></rss>"
    )


def wxr_item(id, kind="post", status="publish", password=""):
    return f"""<item><title><![CDATA[Goats &amp; kids]]></title><link>{URL}</link>
        <pubDate>Thu, 14 Mar 2024 04:30:00 +0000</pubDate><description></description>
        <content:encoded><![CDATA[Goats\x0b<em>climb</em> [sic].\n\n[gallery ids="1,2"]Kids too.]]></content:encoded>
        <excerpt:encoded><![CDATA[Of goats]]></excerpt:encoded><category domain="category">Dairy</category>
        <wp:post_id>{id}</wp:post_id><wp:post_date>2024-03-13 23:30:00</wp:post_date><wp:status>{status}</wp:status>
        <wp:post_type>{kind}</wp:post_type><wp:post_password>{password}</wp:post_password>
        <wp:comment><wp:comment_content>Buy pills</wp:comment_content></wp:comment></item>"""


def test_a_wordpress_export_gives_its_public_posts(save):
    items = wxr_item(1), wxr_item(2, "attachment"), wxr_item(3, status="draft"), wxr_item(4, password="hunter2")
    path = save("farm.WordPress.xml", wxr(*items))
    pile = antmap.read(path, columns=antmap.Columns(keep="category"))
    [page] = pile
    assert (page.id, page.url, page.title, page.kept) == ("1", URL, "Goats & kids", {"category": "Dairy"})
    assert page.text == "Goats climb [sic].\nKids too."
    assert documents(path)[0].published == "2024-03-13T23:30:00"
    assert [skip.id for skip in pile.skipped] == ["3", "4"]


def test_a_cut_wordpress_export_gives_its_whole_posts(save):
    with pytest.warns(antmap.AntmapWarning, match="breaks off"):
        assert [page.id for page in antmap.read(save("cut.xml", wxr(wxr_item(1), wxr_item(2))[:-200]))] == ["1"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<b>Goats</b> &amp; <em class='hit'>kid</em>s&nbsp;<b>...</b>", "Goats & kids ..."),
        ("It&#39;s hay &amp;amp; oats<br>for goats", "It's hay & oats\nfor goats"),
        ("of goats</b> and <b>shee", "of goats and shee"),
        ("Hay for &lt;b&gt;goats&lt;/b&gt;", "Hay for goats"),
        ("The <b>tag</b> &lt;i&gt;x&lt;/i&gt;", "The tag <i>x</i>"),
        ("Put it between <b> and </b>, or use <br>, <i> or `<u>x</u>`", None),
        ("If a < b and c > d, or a<b>c, then List<String> fails", None),
        ("AT&T and R&D; see /?a=1&copy=2 or <ann@farm.example>", None),
    ],
)
def test_markup_in_a_snippet_is_no_text_but_a_mention_is(save, cell, text):
    [page] = antmap.read(save("hits.json", json.dumps([{"title": cell, "snippet": cell}])))
    assert page.text == (text or cell)
    assert page.title == (text or cell).replace("\n", " ")


@pytest.mark.parametrize(
    ("header", "options", "date", "published"),
    [
        ("date,other", {}, "2024-03-14T04:30:00Z", PUBLISHED),
        ("crawl_date,other", {}, "2024-03-14T04:30:00Z", ""),
        ("datePublished,other", {}, "", PUBLISHED),
        ("date,published_at", {}, "2024-03-14T04:30:00Z", "2020-05-01"),
        ("date,other", {"date": "Other"}, "2024-03-14T04:30:00Z", "2020-05-01"),
        ("date,pubDate", {"date": "date"}, "2024-03-14T04:30:00Z", PUBLISHED),
    ],
)
def test_which_column_gives_which_date(save, header, options, date, published):
    [row] = documents(save("t.csv", f"text,{header}\ngoat,{PUBLISHED},1 May 2020\n"), **options)
    assert (row.date, row.published) == (date, published)


@pytest.mark.parametrize(("other", "first"), [("13/02/2024", "2024-02-01"), ("02/13/2024", "2024-01-02")])
def test_other_cells_settle_day_against_month(save, other, first):
    pile = antmap.read(save("t.csv", f"text,date\ngoat,01/02/2024\nhen,n/a\nsheep,{other}\n"))
    assert [page.date for page in pile] == [first, "", "2024-02-13"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024", "03/04/2024"], "'01/02/2024' could be read in more than one way.*2 dates left empty"),
        (["01/02/2024", "13/02/2024", "02/13/2024"], "more than one way.*1 date left empty"),
        (["yesterday"], "'yesterday' is not a date"),
    ],
)
def test_a_date_in_doubt_is_left_empty_with_a_warning(save, cells, cause):
    pile = antmap.read(save("t.csv", "text,date\n" + "".join(f"goat,{cell}\n" for cell in cells)))
    with pytest.warns(antmap.AntmapWarning, match=f"t.csv: in the column 'date', .*{cause}"):
        assert next(iter(pile)).date == ""
