"""The time slider, the trends, and the legends that count as `tabulate` does."""

from collections import Counter

import pytest

import antmap
from dated_pile import dated_atlas, group_of
from map_driver import PHONE, downloaded, legend, picture, press_button, saved, saved_edit
from samples import running_server, subject_rows


@pytest.fixture(scope="module")
def dated():
    return dated_atlas()


@pytest.fixture(scope="module")
def file(dated, tmp_path_factory):
    return saved(dated, tmp_path_factory.mktemp("out"))


def tree_counts(page):
    return list(map(int, page.locator("#tree .branch .count").all_text_contents()))


def counts_of(atlas, by, *groups):
    counts = [count for count in atlas.tabulate(by) if count.group in groups]
    return [sum(count.pages for count in counts if count.topic == topic.topic) for topic in atlas.topics]


def assert_counts_as_tabulate(page, atlas):
    for unit in "month", "year":
        page.select_option("#unit", unit)
        trends = page.locator("#tree .branch .trend").evaluate_all("all => all.map((one) => one.ariaLabel)")
        assert trends == [
            ", ".join(f"{count.group}: {count.pages}" for count in atlas.tabulate(unit) if count.topic == topic.topic)
            for topic in atlas.topics
        ]
    for by in "year", "site", "folder", "language":
        page.select_option("#colour", by.title())
        totals = Counter()
        for count in atlas.tabulate(by):
            totals[count.group] += count.pages
        assert legend(page) == totals


def test_trends_and_legends_count_as_tabulate_does(visit, file, dated):
    assert_counts_as_tabulate(visit(file), dated)


def test_keys_choose_a_span_that_the_address_keeps(visit, file, dated):
    page = visit(file)
    whole = picture(page)
    page.press("#from", "ArrowRight")
    page.press("#to", "ArrowLeft")
    page.wait_for_url("**#from=2020&to=2022")
    page.reload()
    assert tree_counts(page) == counts_of(dated, "year", "2021") and picture(page) != whole
    assert {group_of(row, "year") for row in downloaded(page, "#time")} == {"2021"}
    page.select_option("#unit", "month")
    assert tree_counts(page) == counts_of(dated, "month", "2021-03")
    page.click("#undated")
    assert tree_counts(page) == counts_of(dated, "month", "undated")
    page.click("#all-time")
    assert tree_counts(page) == [20] * 3 and picture(page) == whole


def test_among_months_a_date_that_has_only_a_year_is_a_step_of_its_own(visit, file, dated):
    page = visit(f"{file}#unit=month")
    page.press("#to", "Home")
    assert tree_counts(page) == counts_of(dated, "month", "2019")


def test_a_finger_moves_a_handle_which_pushes_the_other(visit, file, dated):
    page = visit(f"{file}#to=2021", PHONE, has_touch=True, is_mobile=True)
    page.tap("#from", position={"x": page.locator("#from").bounding_box()["width"] - 3, "y": 13})
    assert tree_counts(page) == counts_of(dated, "year", "2023")


def test_no_slider_without_dates_and_a_stale_address_shows_all(visit, file, atlas, tmp_path):
    assert not visit(f"{saved(atlas, tmp_path)}#from=2020").locator("#time, .trend").first.is_visible()
    assert tree_counts(visit(f"{file}#from=2050&unit=constructor")) == [20] * 3


def test_the_counts_follow_an_edit_which_spares_the_pages_outside_the_span(visit, dated, tmp_path):
    dated.save(tmp_path)
    with running_server(tmp_path, "--edit") as url:
        page = visit(f"{url}/#topic=0&from=2019&to=2019")
        press_button(page, "Remove")
        press_button(page, "Remove")
        saved_edit(page)
        edited = antmap.load(tmp_path)
        assert len(edited.pages) == 60 - counts_of(dated, "year", "2019")[0]
        assert tree_counts(page) == counts_of(edited, "year", "2019")
        page.click("#all-time")
        assert_counts_as_tabulate(page, edited)


def test_colours_show_what_the_last_add_changed(visit, tmp_path):
    atlas = dated_atlas()
    urls = [atlas.pages[0].url, "https://site0.example/new/1", "https://site0.example/new/2"]
    atlas.add([{"url": url, "text": row["text"]} for url, row in zip(urls, subject_rows(1, seed=5), strict=True)])
    assert legend(visit(f"{saved(atlas, tmp_path)}#colour=Changes")) == {"new": 2, "changed": 1, "unchanged": 59}
