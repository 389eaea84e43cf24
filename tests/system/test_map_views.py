"""Finding one's way in the map: addresses, lists, selections, small screens and notebooks."""

import pytest
from playwright.sync_api import expect

import antmap
from map_driver import (
    DESKTOP,
    NEXT_FRAME,
    PHONE,
    TABLET,
    downloaded,
    drag_to_select,
    listed,
    opened_id,
    picture,
    saved,
    spot,
)
from samples import made_up_subjects


@pytest.fixture(scope="module")
def atlas():
    rows = [
        row | {"title": f"Page {n} {'odd' if n % 2 else 'even'}", "url": f"https://site{n % 2}.example/{row['id']}"}
        for n, row in enumerate(made_up_subjects(6, 60))
    ]
    return antmap.cluster(rows, topics=6)


@pytest.fixture(scope="module")
def file(atlas, tmp_path_factory):
    return saved(atlas, tmp_path_factory.mktemp("out"))


def view(page):
    """The panel's text, the search, the colouring, and where one page lies."""
    page.evaluate(NEXT_FRAME)
    texts = page.locator("#panel").text_content(), page.input_value("#search"), page.input_value("#colour")
    return texts, pytest.approx(spot(page, "s0/0"), abs=0.2)


def assert_shows(page, expected):
    expect(page.locator("#panel")).to_have_text(expected[0][0])
    assert (view(page)[0], spot(page, "s0/0")) == expected


def test_a_tap_where_the_panel_will_appear_opens_that_page(visit, file, atlas):
    page = visit(file, TABLET, has_touch=True, is_mobile=True)
    ids = [one.id for one in atlas.pages]
    heights = page.evaluate("ids => ids.map((id) => antmap.centreOf(id)[1])", ids)
    for _, id in sorted(zip(heights, ids, strict=True))[-120::10]:
        x, y = spot(page, id)
        page.touchscreen.tap(x, y)
        expect(page.locator("#panel h2 + p")).to_have_text(id)
        assert spot(page, id)[1] < page.locator("#panel").bounding_box()["y"] < y
        page.tap("#panel .close")
        page.tap("#fit")


def test_reloading_going_back_and_copying_the_address_keep_the_view(visit, file):
    page = visit(file)
    overview = view(page)
    page.locator(".branch .entry").nth(1).click()
    page.select_option("#colour", "Site")
    topic = view(page)
    page.fill("#search", "odd")
    page.locator("#matches .entry").nth(2).click()
    address = page.url
    page.keyboard.press("+")
    page.wait_for_function("old => location.href !== old", arg=address)
    opened = view(page)
    assert_shows(visit(page.url), opened)
    page.reload()
    assert_shows(page, opened)
    for _ in range(2):
        page.go_back()
    assert_shows(page, topic)
    page.go_back()
    assert_shows(page, overview)
    page.go_forward()
    assert_shows(page, topic)


def test_an_address_that_names_nothing_on_this_map_gives_the_overview(visit, file):
    stale = visit(f"{file}#topic=99&page=gone&colour=constructor&at=1_x&legend=%")
    assert picture(stale) == picture(visit(file))


@pytest.mark.parametrize("place", ["#matches", "#panel"])
def test_a_long_list_shows_every_page(visit, file, atlas, place):
    page = visit(f"{file}#{'q=odd' if place == '#matches' else 'topic=0'}")
    wanted = [one.title for one in atlas.pages if ("odd" in one.title if place == "#matches" else one.topic == 0)]
    parts = [listed(page, place)]
    for _ in range((len(wanted) - 1) // 12):
        page.click(f"{place} .pager .next")
        parts.append(listed(page, place))
    assert sorted(title for part in parts for title in part) == sorted(wanted)
    page.click(f"{place} .pager .previous")
    page.locator(f"{place} .pages .entry").last.click()
    page.click("#panel .steps .next")
    expect(page.locator("#panel h2")).to_have_text(parts[-1][0])


def test_a_selection_outlives_a_search_and_an_open_page(visit, file):
    page = visit(file)
    drag_to_select(page, (320, 5), (850, 700))
    page.mouse.move(0, 0)
    selected = downloaded(page, "#panel")
    before = view(page)[0], picture(page)
    assert 0 < len(selected) < 360

    page.fill("#search", "odd")
    odd = sorted(row["id"] for row in selected if "odd" in row["title"])
    expect(page.locator("#panel")).to_contain_text(f"{len(odd)} found among {len(selected)} pages")
    assert sorted(row["id"] for row in downloaded(page, "#panel")) == odd
    assert page.evaluate("antmap.state.listed.length") == len(odd) and picture(page) != before[1]
    page.fill("#search", "")
    assert (view(page)[0], picture(page)) == before

    leftmost = min(selected, key=lambda row: int(row["x"]))["id"]
    page.mouse.click(*spot(page, leftmost))
    assert opened_id(page) == leftmost
    page.click("#panel .close")
    assert (view(page)[0], picture(page)) == before
    page.reload()
    assert downloaded(page, "#panel") == selected

    page.fill("#search", "odd")
    page.get_by_text("Show all 180 on the whole map").click()
    expect(page.locator("#matches")).to_contain_text("180 pages found")


def test_a_phone_shows_results_and_legend_beside_the_map(visit, file):
    page = visit(file, PHONE, has_touch=True, is_mobile=True)
    page.fill("#search", "odd")
    expect(page.locator("#matches .entry").first).to_be_in_viewport()
    page.select_option("#colour", "Site")
    expect(page.locator("#legend .entry").first).to_be_in_viewport()
    assert page.locator("#map").bounding_box()["height"] > 0.45 * PHONE["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@pytest.mark.parametrize("size", [TABLET, PHONE])
def test_an_open_page_leaves_a_usable_map_on_an_upright_screen(visit, file, size):
    page = visit(f"{file}#page=s0/0&q=even", size)
    canvas = page.locator("#map").bounding_box()
    panel = page.locator("#panel").bounding_box()
    assert canvas["width"] == size["width"] and panel["y"] - canvas["y"] > 0.38 * size["height"]
    assert canvas["y"] < spot(page, "s0/0")[1] < panel["y"]
    page.click("#zoom-in")  # which fails if the panel covers it


def test_a_notebook_scrolls_past_the_map_and_zooms_with_ctrl(visit, atlas):
    page = visit("about:blank", DESKTOP)
    page.set_content(f'{atlas._repr_html_()}<div style="height: 3000px"></div>')
    frame = page.frames[1]
    expect(frame.locator("#totals")).to_have_text("360 pages in 6 topics")
    frame.locator(".branch .entry").first.click()
    scale = frame.evaluate("antmap.camera.scale")
    page.mouse.move(600, 400)
    page.mouse.wheel(0, 100)
    page.wait_for_function("scrollY > 0")
    assert frame.evaluate("antmap.camera.scale") == scale
    page.mouse.move(620, 300)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    frame.wait_for_function("old => antmap.camera.scale > old", arg=scale)
