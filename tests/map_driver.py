"""Reading and working map.html in a browser."""

import math

from samples import read_csv

DESKTOP = {"width": 1300, "height": 800}
TABLET = {"width": 820, "height": 1180}
PHONE = {"width": 390, "height": 760}
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def saved(atlas, folder):
    """The address of the atlas's map."""
    atlas.save(folder)
    return (folder / "map.html").as_uri()


def spot(page, id):
    """Where in the window a page of the map is."""
    x, y = page.evaluate("id => antmap.centreOf(id)", id)
    box = page.locator("#map").bounding_box()
    return x + box["x"], y + box["y"]


def picture(page):
    page.evaluate(NEXT_FRAME)
    return page.evaluate("document.getElementById('map').toDataURL()")


def labels(page):
    page.evaluate(NEXT_FRAME)
    return page.evaluate("antmap.labels")


def opened_id(page):
    return page.locator("#panel h2 + p").inner_text()


def listed(page, place):
    return page.locator(f"{place} .pages .text").all_inner_texts()


def legend(page):
    """Each row's label and count, in order."""
    rows = (row.splitlines() for row in page.locator("#legend .entry").all_inner_texts())
    return {label: int(count.replace(",", "")) for label, count in rows}


def downloaded(page, place):
    """The rows of the CSV file that the button in this place gives."""
    with page.expect_download() as download:
        page.click(f"{place} .download")
    return read_csv(download.value.path())


def drag_to_select(page, start, end):
    page.click("#select")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def saved_edit(page):
    """Wait for the server's answer to an edit, and return what the map says of it."""
    return page.locator("#notice:is(.done, .error) > div").inner_text()


def choose_topic(page, name):
    if page.locator("#menu").is_visible():
        page.click("#menu")
    page.locator("#tree").get_by_text(name, exact=True).first.click()


def press_button(page, label):
    """In the dialog if one is open, else in the panel."""
    place = page.locator("dialog[open]" if page.locator("dialog[open]").count() else "#panel")
    place.get_by_role("button", name=label).first.click()


def loop_around(centre, radius):
    turns = (2 * math.pi * step / 12 for step in range(13))
    return [(centre[0] + radius * math.cos(turn), centre[1] + radius * math.sin(turn)) for turn in turns]


def trace(page, points, *, holds=False, lifts=True, touch=False):
    """Press at the first point and move through the others, with the mouse or with a finger."""
    session = page.context.new_cdp_session(page)

    def finger(kind, *point):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in point]})

    if touch:
        finger("touchStart", points[0])
    else:
        page.mouse.move(*points[0])
        page.mouse.down()
    if holds:
        page.wait_for_selector("#cargo")
    for point in points[1:]:
        finger("touchMove", point) if touch else page.mouse.move(*point, steps=2)
    if lifts:
        finger("touchEnd") if touch else page.mouse.up()
