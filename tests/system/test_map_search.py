"""The map's search, from disk and with a server behind it."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
import Stemmer
from playwright.sync_api import expect

import antmap
from antmap.report import web_map, word_index
from antmap.report.layout import lay_out
from map_driver import downloaded, listed, opened_id, picture, saved
from samples import HOSTILE, PROSE, made_up_subjects

LONG_OPENING = PROSE * 4  # longer than an excerpt
INFLECTED = """running caresses ponies ties agreed hoping hopping sized dying generously relational controlling skies
    universities hopefulness electrical adoption sensibility geologist added played cries formative""".split()
TITLES = {"gin": "Gin and tonic", "engine": "Begin with the engine", "thin": "A thin crust", "nothing": "Nothing here"}


@pytest.fixture(scope="module")
def rows():
    rows = [row | {"title": f"Page {n}"} for n, row in enumerate(made_up_subjects(3, 100))]
    for row in rows[5::11]:
        row["text"] += " marmalade"
    rows += [{"id": f"t{n}", "title": title, "text": LONG_OPENING} for n, title in enumerate(TITLES.values())]
    rows += [{"id": f"deep{n}", "title": "Deep", "text": f"{LONG_OPENING} {word}"} for n, word in enumerate(INFLECTED)]
    return [*rows, {"id": "reversed", "title": "Tonic and gin", "text": f"{LONG_OPENING} quince jelly"}]


@pytest.fixture(scope="module")
def atlas(rows):
    return antmap.cluster(rows, topics=3, language="en")


@pytest.fixture(scope="module")
def file(atlas, tmp_path_factory):
    return saved(atlas, tmp_path_factory.mktemp("out"))


def found(page, query):
    page.fill("#search", query)
    page.wait_for_function("query => antmap.state.found?.query === query", arg=query)
    return listed(page, "#matches")


def test_search_lights_up_the_matches(visit, file):
    page = visit(file)
    before = picture(page)
    page.keyboard.press("/")
    page.keyboard.type("S2/14")
    expect(page.locator("#matches")).to_contain_text("1 page found")
    assert picture(page) != before
    page.keyboard.press("Escape")
    assert picture(page) == before


def test_a_word_deep_in_a_page_finds_what_the_command_finds(visit, file, atlas, rows):
    page = visit(file)
    having = {row["id"] for row in rows if "marmalade" in row["text"]}
    found(page, "the Marmalades")
    hits = atlas.search("marmalades", limit=len(having))
    assert {row["id"] for row in downloaded(page, "#matches")} == {hit.id for hit in hits} == having
    assert found(page, "jellies quince") == ["Tonic and gin"] and found(page, "jelly marmalade") == []


def test_english_words_get_the_stems_that_the_pages_got(visit, file):
    page = visit(file)
    assert Stemmer.Stemmer("en").stemWords(INFLECTED) != INFLECTED
    assert [word for word in INFLECTED if "Deep" not in found(page, word)] == []


def test_other_languages_are_found_in_other_forms(visit, tmp_path):
    german = "Die Ziegen geben auf dem Hof jeden Morgen Milch, und die Schafe geben im Sommer ihre Wolle. " * 5
    chinese = "山羊每天早上在农场里产奶，绵羊在夏天提供羊毛。" * 20
    rows = [
        {"title": "Deutsch", "text": f"{german} Häuser Zeitungen"},
        {"title": "中文", "text": f"{chinese}我们讨论经济和政策。"},
        {"title": "English", "text": f"{LONG_OPENING} civil war"},
        {"title": "Peace", "text": f"{LONG_OPENING} civil servants"},
    ]
    page = visit(saved(antmap.cluster(rows), tmp_path))
    for query in "Häusern", "haus", "die Zeitung", "zeitungen":
        assert found(page, query) == ["Deutsch"]
    assert found(page, "经济") == found(page, "经济政策") == ["中文"]
    assert found(page, "civil war") == ["English"]  # "war" is a stop word only in German


def test_whole_words_come_first_and_phrases_keep_their_order(visit, file):
    page = visit(file)
    assert found(page, "thin")[0] == TITLES["thin"] and TITLES["nothing"] not in listed(page, "#matches")
    assert sorted(found(page, "gin")) == ["Gin and tonic", "Tonic and gin"]
    page.get_by_text("Also look inside longer words").click()
    assert listed(page, "#matches")[2] == TITLES["engine"]
    assert found(page, "engi") == [TITLES["engine"]]
    assert found(page, '"gin and tonic"') == ["Gin and tonic"]
    assert found(page, '"quince jelly"') == []
    expect(page.locator("#matches")).to_contain_text("Phrases are found only in titles and excerpts")
    assert found(page, "(+[\\") == []


def test_keys_lead_into_the_list_the_page_and_back(visit, file):
    page = visit(file)
    page.keyboard.press("/")
    page.keyboard.type("marmalade")
    for _ in range(14):  # past the end of the list's first part
        page.keyboard.press("ArrowDown")
    expect(page.locator("#matches")).to_contain_text("13–24 of 27")
    entry = page.locator("#matches .entry").nth(1)
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_be_focused()
    expect(page.locator("#panel h2")).to_have_text(entry.inner_text())
    page.keyboard.press("ArrowRight")
    expect(page.locator("#panel .steps")).to_contain_text("15 of 27")
    page.keyboard.press("Escape")
    expect(entry).to_be_focused()
    expect(page.locator("#panel")).to_be_hidden()
    expect(page.locator("#search")).to_have_value("marmalade")


def test_a_map_past_the_limit_says_so(visit, atlas, tmp_path, monkeypatch):
    monkeypatch.setattr(word_index, "MOST_ENTRIES", 1000)
    page = visit(saved(atlas, tmp_path))
    assert found(page, "quince") == [] and found(page, "crust") == [TITLES["thin"]]
    expect(page.locator("#matches")).to_contain_text("too large to hold every word")


def test_a_map_without_text_holds_no_deep_word(visit, rows, tmp_path):
    page = visit(saved(antmap.cluster(rows, topics=3, text=False), tmp_path))
    assert found(page, "quince") == [] and "quinc" not in (tmp_path / "map.html").read_text("utf-8")
    expect(page.locator("#matches")).to_contain_text("without the pages' text")


@pytest.fixture
def served(site, atlas, visit):
    """The served map under a path, with the two routes that it asks."""

    def answer(handler):
        address = urlsplit(handler.path)
        fields = {name: value for name, [value] in parse_qs(address.query).items()}
        if address.path == "/atlas/search":
            return 200, {}, json.dumps([{"id": id} for id in ("deep1", "added since", "t0")])
        return 200, {}, json.dumps({"id": fields["id"], "text": HOSTILE[0] if fields["id"] == "deep1" else None})

    site.routes = {"/atlas/": web_map.web_map(atlas.state, lay_out(atlas.state), served=True), "*": answer}
    return visit(f"{site.url}/atlas/")


def test_the_served_map_asks_the_server_for_matches_and_text(served, site, atlas):
    assert "marmalad\\n" not in site.routes["/atlas/"]
    assert found(served, '"a & b"') == ["Deep", TITLES["gin"]]
    assert f"/atlas/search?q=%22a+%26+b%22&limit={len(atlas.pages)}" in site.paths()
    served.press("#search", "Enter")
    expect(served.locator("#panel .stored")).to_have_text(HOSTILE[0])
    with served.expect_response("**/text?id=t0"):
        served.click("#panel .next")
    assert opened_id(served) == "t0"
    expect(served.locator("#panel")).to_contain_text(PROSE[:50])


def test_the_served_map_says_when_the_server_fails(served, site):
    site.routes["*"] = (500, {})
    assert found(served, "crust") == [TITLES["thin"]]
    expect(served.locator("#matches")).to_contain_text("The server did not search")
