"""Edits in the served map, in Chromium without a GPU. They are made in a copy of the atlas.

python benchmarks/editing.py time OUT                       from the last press of each edit until it is saved and drawn
python benchmarks/editing.py pictures OUT FOLDER FROM TO    the guide's pictures, of a move between two topics
"""

import io
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import antmap
from antmap.records.topics import find_topic
from interactive import QUIET

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from map_driver import NEXT_FRAME, choose_topic, loop_around, press_button, saved_edit, spot, trace
from samples import running_server

ROUNDS = 5
PAUSE_MILLISECONDS = 1000  # between edits, so that each meets the drawing of the last one's files under way
STOPWATCH = """() => {
  let pressed;
  for (const type of ["pointerup", "keydown"]) addEventListener(type, (event) => (pressed = event.timeStamp), true);
  const notice = document.getElementById("notice");
  new MutationObserver(() => {
    const moment = notice.className === "busy" ? "preview" : "saved";
    if (moment === "preview") window.taken = {};
    // A timer that is set within a frame runs when that frame has been drawn.
    requestAnimationFrame(() => setTimeout(() => (taken[moment] ??= performance.now() - pressed)));
  }).observe(notice, { childList: true });
}"""


@contextmanager
def editable_map(out: str, width: int, height: int) -> Iterator[Page]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as copy, sync_playwright() as playwright:
        shutil.copytree(out, copy, dirs_exist_ok=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET.split())
        with running_server(copy, "--edit") as url:
            page = browser.new_page(viewport={"width": width, "height": height})
            page.goto(url)
            yield page


def lasso(page: Page, id: str, radius: float) -> None:
    page.click("#lasso")
    trace(page, loop_around(spot(page, id), radius))


def time_edits(out: str) -> None:
    topics = antmap.load(out).topics
    times = defaultdict(list)
    with editable_map(out, 1600, 900) as page:
        page.evaluate(STOPWATCH)

        def note(name: str) -> None:
            said = saved_edit(page)
            assert page.locator("#notice.done").count(), said
            times[name].append(page.wait_for_function("() => taken.saved && taken").json_value())
            page.wait_for_timeout(PAUSE_MILLISECONDS)

        def note_and_undo(name: str) -> None:
            note(name)
            page.click("#undo")
            note(f"undo of {name}")
            page.keyboard.type("0")

        for topic, other in pairwise(topics[: ROUNDS + 1]):
            choose_topic(page, topic.name)
            page.keyboard.type("rMine\n")
            note_and_undo("rename")
            lasso(page, topic.typical_pages[0], 20)
            page.keyboard.type(f"m{other.number}\n")
            note_and_undo("move")
            lasso(page, topic.typical_pages[0], 20)
            page.keyboard.type("mA topic of mine\n")
            note_and_undo("move to a new topic")
            choose_topic(page, topic.name)
            page.keyboard.type(f"m{other.number}\n")
            note_and_undo("merge")
            choose_topic(page, topic.name)
            page.keyboard.type("s\n")
            note_and_undo("split")
            lasso(page, topic.typical_pages[0], 20)
            press_button(page, "Remove")
            press_button(page, "Remove")
            note_and_undo("remove")
    for name, taken in times.items():
        saved, previews = ([one[moment] for one in taken] for moment in ("saved", "preview"))
        print(
            f"{name}: saved and drawn in {statistics.median(saved):.0f} ms, at worst {max(saved):.0f};",
            f"the first frame after the press came in {statistics.median(previews):.0f} ms",
        )


def take_pictures(out: str, folder: str, source: str, target: str) -> None:
    first, second = (find_topic(antmap.load(out).topics, topic) for topic in (source, target))
    with editable_map(out, 1280, 680) as page:

        def take(name: str) -> None:
            page.evaluate(NEXT_FRAME)
            picture = Image.open(io.BytesIO(page.screenshot())).quantize(method=Image.Quantize.FASTOCTREE)
            picture.save(Path(folder, f"edit-{name}.png"), optimize=True)

        lasso(page, first.typical_pages[0], 24)
        page.click("#fit")
        carried = page.evaluate("antmap.idOf(antmap.state.listed[0])")
        trace(page, [spot(page, carried), spot(page, second.typical_pages[0])], lifts=False)
        take("drag")
        page.mouse.up()
        saved_edit(page)
        take("followers")
        page.click("#notice .close")
        choose_topic(page, first.name)
        take("topic")


if __name__ == "__main__":
    {"time": time_edits, "pictures": take_pictures}[sys.argv[1]](*sys.argv[2:])
