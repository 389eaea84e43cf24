"""Editing in the served map, with the mouse, a finger and the keys."""

from dataclasses import replace

import pytest

import antmap
from map_driver import (
    DESKTOP,
    PHONE,
    choose_topic,
    downloaded,
    labels,
    listed,
    loop_around,
    picture,
    press_button,
    saved,
    saved_edit,
    spot,
    trace,
)
from samples import HOSTILE, made_up_subjects, running_server


def linked_pages():
    rows = made_up_subjects(4, 60)
    for number, row in enumerate(rows):
        link = f'<a href="/{rows[number - 4]["id"]}">more</a>'
        row["html"] = f"<title>Page {number}</title><p>{row.pop('text')} {link}</p>"
        row["url"] = f"https://farm.example/{row['id']}"
    return [{"url": row["url"], "html": row["html"]} for row in rows]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    antmap.cluster(linked_pages(), topics=4).save(out)
    with running_server(out, "--edit") as url:
        yield url, out


@pytest.fixture
def served(server):
    """The address, the topics, and a function that loads the atlas. The test's edits are taken back after it."""
    url, out = server
    yield url, antmap.load(out).topics, lambda: antmap.load(out)
    with antmap.editing(out) as atlas:
        while atlas.history():
            atlas.undo()


def pinned(atlas):
    return {page.id: page.topic for page in atlas.pages if page.is_pinned}


def selected(page):
    return page.evaluate("antmap.state.listed.map(antmap.idOf)")


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_every_edit_by_buttons(visit, served, size):
    url, topics, stored = served
    page = visit(url, size, has_touch=size is PHONE)
    choose_topic(page, topics[0].name)
    press_button(page, "Rename")
    page.fill("dialog input", HOSTILE[0])
    press_button(page, "Rename")
    assert saved_edit(page) == f"Renamed to “{HOSTILE[0]}”."
    assert page.inner_text("#panel h2") == stored().topics[0].name == HOSTILE[0]
    press_button(page, "Merge")
    press_button(page, topics[1].name)
    assert "Merged" in saved_edit(page)
    assert page.inner_text("#totals") == "240 pages in 3 topics"
    press_button(page, "Split")
    page.fill("dialog input", "2")
    press_button(page, "Split")
    assert "Split into" in saved_edit(page)
    choose_topic(page, topics[3].name)
    press_button(page, "Remove")
    press_button(page, "Remove")
    assert saved_edit(page) == "Removed 60 pages."
    assert [change.command for change in stored().history()] == ["rename", "merge", "split", "remove"]
    page.click("#undo")
    assert saved_edit(page) == "Took back: 60 pages removed."
    assert page.inner_text("#totals") == "240 pages in 4 topics"


def test_every_edit_by_keys(visit, served):
    url, topics, stored = served
    page = visit(url)
    page.locator("#tree .entry").first.focus()
    for keys in "\nrMine\n", "m1\n", "s2\n":
        page.keyboard.type(keys)
        saved_edit(page)
    page.focus("#map")
    page.keyboard.type("0\nx")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("x")
    page.keyboard.press("Escape")
    chosen = selected(page)
    page.keyboard.type("mBy keys\n")
    assert saved_edit(page).startswith("Moved 2 pages to “By keys”.")
    assert pinned(stored()).keys() == set(chosen)
    page.keyboard.press("Control+z")
    saved_edit(page)
    page.goto(f"{url}/#topic={topics[3].topic}")
    page.keyboard.press("Delete")
    page.keyboard.press("Escape")
    page.keyboard.press("Delete")
    page.keyboard.press("Enter")
    saved_edit(page)
    assert [change.command for change in stored().history()] == ["rename", "merge", "split", "remove"]


@pytest.mark.parametrize("touch", [False, True])
def test_lassoed_pages_are_dragged_to_a_topic(visit, served, touch):
    url, topics, stored = served
    page = visit(url, PHONE if touch else DESKTOP, has_touch=touch)
    start = topics[0].typical_pages[0]
    page.click("#lasso")
    trace(page, loop_around(spot(page, start), 1.2 * page.evaluate("antmap.camera.scale")), touch=touch)
    chosen = selected(page)
    assert start in chosen
    assert 1 < len(chosen) <= 5
    page.click("#fit")
    trace(page, [spot(page, start), spot(page, topics[2].typical_pages[0])], touch=touch)
    assert saved_edit(page).startswith(f"Moved {len(chosen)} pages")
    assert pinned(stored()) == dict.fromkeys(chosen, 2)


@pytest.mark.parametrize("touch", [False, True])
def test_a_page_that_is_held_can_be_dropped_on_a_line_or_in_the_sea(visit, served, touch):
    url, topics, stored = served
    page = visit(url, has_touch=touch)
    first, second = topics[0].typical_pages[:2]
    x, y = spot(page, first)
    trace(page, [(x, y), (x + 20, y), (x + 40, y)], touch=touch)
    assert spot(page, first)[0] == pytest.approx(x + 40, abs=1)  # without holding, the map moves
    line = page.locator("#tree .branch .entry").nth(1).bounding_box()
    trace(page, [spot(page, first), (line["x"] + 50, line["y"] + 10)], holds=True, touch=touch)
    saved_edit(page)
    page.keyboard.type("0")
    trace(page, [spot(page, second), (330, 700)], holds=True, touch=touch)
    page.fill("dialog input", "An island")
    press_button(page, "Create")
    saved_edit(page)
    assert pinned(stored()) == {first: 1, second: 4}


def test_pages_are_chosen_with_modifier_keys_or_by_a_search(visit, served):
    url, topics, stored = served
    page = visit(url)
    first, second = (topic.typical_pages[0] for topic in topics[:2])
    page.keyboard.down("Alt")
    trace(page, loop_around(spot(page, first), 0.7 * page.evaluate("antmap.camera.scale")))
    page.keyboard.up("Alt")
    page.click("#fit")
    page.keyboard.down("Control")
    page.mouse.click(*spot(page, second))
    page.keyboard.up("Control")
    assert selected(page) == [first, second]
    page.keyboard.press("Escape")
    page.fill("#search", '"Page 7"')
    page.locator("#matches").get_by_role("button", name="Move to").click()
    hits = selected(page)
    press_button(page, topics[2].name)
    saved_edit(page)
    assert pinned(stored()) == dict.fromkeys(hits, 2)


def test_escape_gives_up_a_drag(visit, served):
    url, topics, _ = served
    page = visit(url)
    trace(page, [spot(page, topic.typical_pages[0]) for topic in topics[:2]], holds=True, lifts=False)
    assert topics[1].name in page.inner_text("#cargo")
    page.keyboard.press("Escape")
    page.mouse.up()
    assert page.is_hidden("#cargo")
    assert page.inner_text("#notice") == ""


def test_followers_are_shown_and_move_with_one_press(visit, served):
    url, _, stored = served
    chosen = [page.id for page in stored().pages if page.topic == 1][:20]
    page = visit(f"{url}/#topic=0")
    page.keyboard.type("m1\n")
    saved_edit(page)
    followers = stored().move(chosen, new="Mine").followers
    page.click("#lasso")
    for id in chosen:
        page.keyboard.type("0")
        page.mouse.click(*spot(page, id))
    page.keyboard.type("mMine\n")
    assert "would now fit there" in saved_edit(page)
    assert selected(page) == followers
    assert pinned(stored()).keys() == set(chosen)
    press_button(page, "Move these too")
    saved_edit(page)
    assert pinned(stored()) == dict.fromkeys(chosen + followers, 4)


def test_a_patched_map_is_the_map_that_a_new_tab_gets(visit, served):
    url, topics, stored = served
    page = visit(f"{url}/#page={topics[0].typical_pages[0]}")
    page.keyboard.type("mAlone\n")
    saved_edit(page)
    page.goto(f"{url}/#topic=1")
    page.keyboard.press("Delete")
    page.keyboard.press("Enter")
    assert saved_edit(page) == "Removed 60 pages."
    views = []
    for tab in page, visit(url):
        tab.goto(f"{url}/#area=0_0_999_999&at=all")
        views.append([downloaded(tab, "#panel"), picture(tab), labels(tab), tab.inner_text("#tree")])
        for one in stored().pages[::20]:
            tab.goto(f"{url}/#page={one.id}")
            views[-1].append(listed(tab, "#panel"))
    assert views[0] == views[1]


def test_a_stale_tab_catches_up_and_keeps_its_view(visit, served):
    url, topics, stored = served
    stale = visit(f"{url}/#topic=0")
    place = spot(stale, topics[0].typical_pages[0])
    other = visit(f"{url}/#topic=1")
    other.keyboard.press("Delete")
    other.keyboard.press("Enter")
    saved_edit(other)
    stale.keyboard.type("rMine\n")
    assert "your edit was not made" in saved_edit(stale)
    assert stale.inner_text("#totals") == "180 pages in 3 topics"
    assert spot(stale, topics[0].typical_pages[0]) == pytest.approx(place)
    assert len(stored().history()) == 1
    stale.keyboard.type("rMine\n")
    assert saved_edit(stale) == "Renamed to “Mine”."


def test_warnings_and_errors_are_shown(visit, served):
    url, topics, _ = served
    page = visit(url)
    for topic in topics[:2]:
        choose_topic(page, topic.name)
        page.keyboard.type(f"rName {topic.number}\n")
        saved_edit(page)
    page.goto(f"{url}/#area=0_0_999_999")
    page.keyboard.press("Delete")
    page.keyboard.press("Enter")
    assert saved_edit(page).startswith("That would remove every page")
    page.keyboard.type("m0\n")
    assert "Warning: topic 1 has no page left" in saved_edit(page)


def test_the_offline_map_shows_descriptions_and_pages_placed_by_hand(visit, atlas, tmp_path):
    atlas.move("goats/0", 1)
    topics = [replace(topic, description=HOSTILE[0]) for topic in atlas.state.topics]
    address = saved(antmap.Atlas(atlas.state.replace(topics=topics)), tmp_path)
    assert HOSTILE[0] in visit(f"{address}#topic=1").inner_text("#panel")
    assert "placed by hand" in visit(f"{address}#page=goats/0").inner_text("#panel")
    assert "placed by hand" not in visit(f"{address}#page=goats/1").inner_text("#panel")
