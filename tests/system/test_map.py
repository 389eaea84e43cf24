"""map.html in a real Chromium, opened from disk."""

import os
import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

import antmap
from antmap.report import web_map
from samples import HOSTILE, made_up_subjects, read_csv

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def atlas():
    rows = [
        row
        | {
            "title": f"Page {n}",
            "url": f"https://site{n % 2}.example/{row['id']}",
            "links": ["/s0/0"],
            "owner": "ab"[n % 2],
            "date": f"2024-01-{n % 28 + 1:02}",
        }
        for n, row in enumerate(made_up_subjects(6, 150))
    ]
    rows += [
        {"id": f"evil{n}", "title": title, "text": title, "url": f"javascript:alert({n})"}
        for n, title in enumerate(HOSTILE)
    ]
    return antmap.cluster(rows, topics=6, columns=antmap.Columns(keep="owner"))


@pytest.fixture(scope="module")
def file(atlas, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    atlas.save(folder)
    return (folder / "map.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH, or its path in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def page(browser, file):
    page, trouble = browser.new_page(viewport={"width": 1300, "height": 800}), []
    page.set_default_timeout(10_000)
    for event in "console", "pageerror", "dialog":
        page.on(event, trouble.append)
    page.on("request", lambda request: request.url == file or trouble.append(request.url))
    page.goto(file)
    page.evaluate(NEXT_FRAME)
    yield page
    page.close()
    assert not trouble


def spot(page, id):
    (x, y), box = page.evaluate("id => antmap.centreOf(id)", id), page.locator("#map").bounding_box()
    return x + box["x"], y + box["y"]


def picture(page):
    page.evaluate(NEXT_FRAME)
    return page.evaluate("document.getElementById('map').toDataURL()")


def labels(page):
    page.evaluate(NEXT_FRAME)
    return page.evaluate("antmap.labels")


def test_hover_and_click(page, atlas):
    first = atlas.pages[0]
    page.mouse.move(*spot(page, first.id))
    expect(page.locator("#tip")).to_contain_text(first.title)
    page.mouse.click(*spot(page, first.id))
    for text in first.title, first.excerpt[:40], first.topic_name, first.words[0], "Most similar", "Linked from":
        expect(page.locator("#panel")).to_contain_text(text)
    expect(page.locator("#panel a")).to_have_attribute("href", first.url)


def test_zooming_shows_topics_then_subtopics_then_titles_and_none_overlap(page, atlas):
    assert {label["text"] for label in labels(page)} == {topic.name.replace(",", "") for topic in atlas.topics}
    page.mouse.move(*spot(page, atlas.topics[0].typical_pages[0]))
    kinds = []
    for _ in range(8):
        shown = labels(page)
        kinds += sorted({label["kind"] for label in shown}, reverse=True)
        for a, b in combinations([label["box"] for label in shown], 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
        page.mouse.wheel(0, -160)
    assert list(dict.fromkeys(kinds)) == ["topic", "subtopic", "page"]


def test_dragging_pans(page):
    x, y = spot(page, "s0/0")
    page.mouse.move(700, 400)
    page.mouse.down()
    page.mouse.move(760, 430, steps=3)
    page.mouse.up()
    assert spot(page, "s0/0") == pytest.approx((x + 60, y + 30))


def test_search_lights_up_the_matches(page):
    before = picture(page)
    page.keyboard.press("/")
    page.keyboard.type("S3/14")
    expect(page.locator("#matches")).to_contain_text("1 page found")
    assert picture(page) != before
    page.keyboard.press("Escape")
    assert picture(page) == before


def test_every_colouring(page):
    pictures = {}
    for name in "Topic", "Site", "Folder", "Language", "Confidence", "Length", "Date", "Flags", "owner":
        page.select_option("#colour", name)
        pictures[name] = picture(page)
    assert len(set(pictures.values())) >= 8
    expect(page.locator("#legend")).to_contain_text("450")


def test_the_tree_leads_to_a_topic(page, atlas):
    page.locator(".twist").first.click()
    page.locator(".twigs .entry").first.click()
    expect(page.locator("#panel")).to_contain_text(f"{atlas.subtopics[0].pages} pages")


def test_select_and_download(page, atlas, tmp_path):
    page.click("#select")
    page.mouse.move(315, 2)
    page.mouse.down()
    page.mouse.move(1295, 795, steps=3)
    page.mouse.up()
    with page.expect_download() as download:
        page.click("#panel .download")
    download.value.save_as(tmp_path / "selection.csv")
    rows = {row["id"]: row for row in read_csv(tmp_path / "selection.csv")}
    assert {id: int(row["topic"]) for id, row in rows.items()} == {one.id: one.topic for one in atlas.pages}
    assert rows["evil1"]["title"] == f"'{HOSTILE[1]}"


def test_hostile_text_stays_text(page):
    page.fill("#search", "onerror")
    page.press("#search", "Enter")
    expect(page.locator("#panel h2")).to_have_text(HOSTILE[0])
    assert page.locator("img").count() == page.locator("#panel a").count() == 0


def test_keyboard(page):
    scale = page.evaluate("antmap.camera.scale")
    for key in "+", "Enter":
        page.keyboard.press(key)
    assert page.evaluate("antmap.camera.scale") > scale
    opened = {page.evaluate("antmap.state.opened")}
    for key in "ArrowLeft", "ArrowUp", "ArrowRight", "ArrowRight":
        page.keyboard.press(key)
        opened.add(page.evaluate("antmap.state.opened"))
    assert len(opened) > 1 and -1 not in opened
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()


def test_dark_and_narrow(page):
    light = picture(page)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("#theme")).to_have_text("Light")
    assert picture(page) != light
    page.set_viewport_size({"width": 380, "height": 700})
    expect(page.locator("#tree")).to_be_hidden()
    page.click("#menu")
    page.locator(".branch .entry").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380 and labels(page)


def test_in_a_notebook(browser, atlas):
    page = browser.new_page()
    page.set_content(atlas._repr_html_())
    expect(page.frame_locator("iframe").locator("#totals")).to_have_text("905 pages in 6 topics")


@pytest.mark.parametrize("tier", [1, 2, 3])
def test_each_tier_of_a_large_map_opens_a_page(browser, atlas, tmp_path, monkeypatch, tier):
    monkeypatch.setattr(web_map, "_TIERS", web_map._TIERS[tier:])
    atlas.save(tmp_path)
    page = browser.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "map.html").as_uri())
    page.locator("canvas").first.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_contain_text("Page ")
    page.close()
    assert errors == []
