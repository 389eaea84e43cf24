"""map.html in a real Chromium, opened from disk."""

from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect

import antmap
from antmap.report import web_map
from map_driver import DESKTOP, PHONE, labels, opened_id, picture, saved, spot
from samples import HOSTILE, made_up_subjects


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
    return saved(atlas, tmp_path_factory.mktemp("out"))


@pytest.fixture
def page(visit, file):
    return visit(file)


def is_in(point, box):
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def test_hover_and_click(page, atlas):
    first = atlas.pages[0]
    page.mouse.move(*spot(page, first.id))
    expect(page.locator("#tip")).to_contain_text(first.title)
    page.mouse.click(*spot(page, first.id))
    for text in first.title, first.excerpt[:40], first.topic_name, first.words[0], "Most similar", "Linked from":
        expect(page.locator("#panel")).to_contain_text(text)
    expect(page.locator("#panel a")).to_have_attribute("href", first.url)


def test_zooming_shows_topics_then_subtopics_then_titles_and_none_overlap(page, atlas):
    assert {label["lines"][0] for label in labels(page)} == {topic.name.split(", ")[0] for topic in atlas.topics}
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


@pytest.mark.parametrize("tier", [1, 2, 3])
def test_each_tier_of_a_large_map_opens_a_page(visit, atlas, tmp_path, monkeypatch, tier):
    monkeypatch.setattr(web_map, "_TIERS", web_map._TIERS[tier:])
    page = visit(saved(atlas, tmp_path))
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_contain_text("Page ")


@pytest.mark.filterwarnings("ignore:map.png")  # the machine may have no Chinese font
def test_names_keep_to_their_regions_and_break_between_words(visit, tmp_path):
    atlas = antmap.cluster(made_up_subjects(6, 100), topics=6)
    names = ["Internationalisation and localisation of templates", "Short", "数据库迁移和模型字段参考手册大全"]
    for number, name in enumerate(names):
        atlas.rename(number, name)
    file = saved(atlas, tmp_path)
    whole_words = set()
    for size in DESKTOP, PHONE:
        page = visit(file, size)
        for _ in range(3):
            shown = [label for label in labels(page) if label["kind"] == "topic"]
            centres = page.evaluate("ids => ids.map(antmap.centreOf)", [one.id for one in atlas.pages])
            half_cell = page.evaluate("antmap.camera.scale") / 2
            for label in shown:
                reach = np.add(label["box"], [-half_cell, -half_cell, half_cell, half_cell])
                covered = [one for one, at in zip(atlas.pages, centres, strict=True) if is_in(at, reach)]
                [name] = {one.topic_name.replace(",", "") for one in covered}
                text = label["text"].removesuffix("…")
                assert name.replace(" ", "").startswith(text.replace(" ", ""))
                if name.isascii():
                    assert set(text.split()) <= set(name.split())
                whole_words.update(label["lines"])
            page.keyboard.press("+")
    assert all(any(word in line for line in whole_words) for word in ("Internationalisation", "Short", "模型"))


def test_no_name_hides_the_open_page(page):
    for name in labels(page):
        page.keyboard.press("0")
        left, top, right, bottom = name["box"]
        page.locator("#map").click(position={"x": (left + right) / 2, "y": (top + bottom) / 2})
        centre = page.evaluate("id => antmap.centreOf(id)", opened_id(page))
        assert not any(is_in(centre, label["box"]) for label in labels(page))
        page.keyboard.press("Escape")
