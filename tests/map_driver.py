"""Reading and working map.html in a browser."""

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
