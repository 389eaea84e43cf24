"""What the map says of the pages: legends, downloads, relatives, and a mailed copy."""

import shutil
from collections import Counter

import pytest
from playwright.sync_api import expect

import antmap
from map_driver import downloaded, drag_to_select, legend, opened_id, saved
from samples import HOSTILE, PROSE, html, made_up_subjects, read_csv, write_files

KEPT = {
    "visits": ["1,170", "980", "n/a", "12,000", "7"],
    "share": ["9.5%", "100%", "", "12%", "0.5%"],
    "edited": ["3 March 2024", "2023-12-01", "unknown", "Jan 5, 2025", "13/02/2024"],
    "site": ["a", "b", "", "=c", "a"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rows = [
        row | {"title": f"Page {n}", "url": f"https://www.site{n % 2}.example/{row['id']}", "when": "2020-05-17"}
        for n, row in enumerate(made_up_subjects(3, 50))
    ]
    rows += [rows[0] | {"id": f"copy{n}", "url": ""} for n in range(2)]
    rows += [{"id": f"short{n}", "title": "Short", "text": "hardly anything"} for n in range(3)]
    rows += [{"id": f"evil{n}", "title": text, "text": text, "url": "javascript:0"} for n, text in enumerate(HOSTILE)]
    rows += [{"id": "untitled", "text": PROSE}, {"id": "long", "title": "long " * 150, "text": PROSE}]
    rows = [row | {name: cells[n % 5] for name, cells in KEPT.items()} for n, row in enumerate(rows)]
    folder = tmp_path_factory.mktemp("out")
    antmap.cluster(rows, topics=3, columns=antmap.Columns(keep=list(KEPT), date="when")).save(folder)
    return folder


@pytest.fixture
def page(visit, folder):
    return visit((folder / "map.html").as_uri())


def by_id(rows):
    return sorted((list(row.items()) for row in rows), key=lambda cells: cells[0])


def test_the_download_has_the_columns_and_values_of_pages_csv(page, folder):
    drag_to_select(page, (315, 2), (1295, 795))
    assert by_id(downloaded(page, "#panel")) == by_id(read_csv(folder / "pages.csv"))


def test_the_legend_counts_every_flag_and_selects_its_pages(page, folder):
    rows = read_csv(folder / "pages.csv")
    assert any("; " in row["flags"] for row in rows)
    page.select_option("#colour", "Flags")
    assert legend(page) == Counter(flag for row in rows for flag in (row["flags"] or "No flags").split("; "))
    page.locator("#legend").get_by_title("thin").click()
    thin = by_id(row for row in rows if "thin" in row["flags"])
    assert by_id(downloaded(page, "#panel")) == thin
    page.reload()
    assert by_id(downloaded(page, "#panel")) == thin
    page.locator("#legend [aria-pressed=true]").click()
    expect(page.locator("#panel")).to_be_hidden()


@pytest.mark.parametrize("name", ["visits", "share", "edited"])
def test_numbers_and_dates_get_a_ramp_in_their_order(page, name):
    page.select_option("#colour", name)
    assert (
        list(legend(page))
        == {
            "visits": ["7", "980", "1,170", "12,000", "No value"],
            "share": ["0.5%", "9.5%", "12%", "100%", "No value"],
            "edited": ["2023-12-01", "13/02/2024", "3 March 2024", "Jan 5, 2025", "No value"],
        }[name]
    )
    colours = page.locator("#legend .swatch").evaluate_all("all => all.map((one) => one.style.background)")
    greens = [int(colour.split(",")[1]) for colour in colours[:-1]]
    assert greens == sorted(set(greens))


def test_the_steps_of_a_ramp_hold_what_their_labels_say(page, folder):
    page.select_option("#colour", "Confidence")
    values = [float(row["confidence"]) for row in read_csv(folder / "pages.csv")]
    steps = legend(page)
    assert 1 < len(steps) <= 7 and sum(steps.values()) == len(values)
    for label, count in steps.items():
        ends = list(map(float, label.split(" to ")))
        assert count == sum(ends[0] <= value <= ends[-1] for value in values)


def follow(page, heading, id):
    page.locator(f"#panel h3:text-is('{heading}') + .pages").get_by_title(id, exact=True).click()
    assert opened_id(page) == id


def test_a_copy_and_its_original_open_each_other(visit, folder):
    copy, other = (one for one in antmap.load(folder).pages if one.duplicate_of and one.title == "Page 0")
    page = visit(f"{(folder / 'map.html').as_uri()}#page={copy.id}")
    for text in copy.why, "published 2020-05-17":
        expect(page.locator("#panel")).to_contain_text(text)
    follow(page, "Other copies", other.id)
    follow(page, "Copy of", copy.duplicate_of)
    follow(page, "Copies", copy.id)


def test_a_translation_and_its_original_open_each_other(visit, tmp_path):
    german = "Die Ziegen geben auf dem Hof jeden Morgen Milch, und die Schafe geben im Sommer ihre Wolle. " * 3
    rows = [
        {"id": f"{code}-{name}", "url": f"https://farm.example/{code}/{name}", "text": f"{name} {text}"}
        for name in ("milk", "wool", "cheese")
        for code, text in (("en", PROSE), ("de", german))
    ]
    page = visit(f"{saved(antmap.cluster(rows), tmp_path)}#page=de-wool")
    follow(page, "Translation of", "en-wool")
    follow(page, "Translations", "de-wool")


def test_a_mailed_map_of_a_folder_names_the_site_and_has_no_dead_link(visit, tmp_path):
    files = {f"{name} page.html": html(f"{name} | Hill Farm") for name in ("goats", "sheep", "cheese")}
    source = write_files(tmp_path / "wörk 1/pages", files)
    at_home = visit(f"{saved(antmap.cluster(antmap.read(source)), tmp_path / 'wörk 1/out')}#page=goats+page.html")
    assert at_home.locator("#panel a").evaluate("link => link.href") == (source / "goats page.html").as_uri()

    inbox = tmp_path / "ann/Downloads"
    inbox.mkdir(parents=True)
    shutil.copy(tmp_path / "wörk 1/out/map.html", inbox)
    mailed = visit(f"{(inbox / 'map.html').as_uri()}#page=goats+page.html")
    assert opened_id(mailed) == "goats page.html" and mailed.locator("a").count() == 0
    expect(mailed.locator("h1")).to_have_text("Hill Farm")
    expect(mailed.get_by_text("Each square is a page")).to_be_visible()
