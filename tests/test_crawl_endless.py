"""Endless and failing sites end, and real pages that look like them are all fetched."""

import calendar
import random
import uuid

import pytest

from samples import sentence
from web_server import page


def word(number):
    return "".join(chr(97 + int(digit)) for digit in str(number)) + "ium"


def number_in(handler):
    return int(handler.path.rpartition("/")[2])


def serve(site, start, answer):
    site.routes = {"/": page(*start), "/robots.txt": "", "*": answer}


def fetched(site, prefix):
    return sum(path.startswith(prefix) for path in site.paths())


@pytest.mark.parametrize("text", [word, lambda number: f"Draw {number}: {number * 7919 + 1} winners"])
def test_a_long_run_of_bare_listings_leads_to_all_of_its_pages(site, fetch, text):
    def answer(handler):
        number = number_in(handler)
        if "item" in handler.path:
            return page(text=text(number))
        more = [f"/list/{number + 1}"] * (number < (130 if text is word else 65))
        return page(f"/item/{2 * number}", f"/item/{2 * number + 1}", *more, text="Notices")

    serve(site, ["/list/1"], answer)
    report, _ = fetch()
    assert fetched(site, "/item") == 2 * fetched(site, "/list") >= 130 and not report.unfetched


def test_a_wide_level_of_bare_listings_is_taken_up_again(site, fetch):
    def answer(handler):
        number = number_in(handler)
        if "item" in handler.path:
            return page(text=word(number))
        links = {1: ["/list/2"], 2: [f"/list/{n}" for n in range(3, 130)]}
        return page(*links.get(number, [f"/item/{number}"]), text="Notices")

    serve(site, ["/list/1"], answer)
    assert not fetch()[0].unfetched and fetched(site, "/item") == 127


def test_a_series_with_few_words_is_no_trap(site, fetch):
    def answer(handler):
        number = number_in(handler)
        return page(*[f"/part/{number + 1}"] * (number < 160), text=sentence("goats", random.Random(number), 40))

    serve(site, ["/part/1"], answer)
    assert fetch()[0].pages == 161


def test_a_path_may_repeat_its_parts(site, fetch):
    def answer(handler):
        return page(*["1/"] * (len(handler.path) < 20), text=word(len(handler.path)))

    serve(site, ["/law/"], answer)
    assert not fetch()[0].unfetched and "/law/1/1/1/1/1/1/" in site.paths()


def test_a_calendar_with_names_days_and_a_clock_ends(site, fetch):
    names = [name.lower() for name in calendar.month_name[1:]]

    def answer(handler):
        _, _, year, name, *day = handler.path.split("/")
        month = int(year) * 12 + names.index(name)
        near = [f"/cal/{other // 12}/{names[other % 12]}" for other in (month - 1, month + 1)]
        days = [] if day else [f"{handler.path}/{number}" for number in (1, 2)]
        return page(*near, *days, text=f"No events in {name} {year}. Drawn as {uuid.uuid4().hex}1.")

    serve(site, ["/cal/2030/may"], answer)
    report, _ = fetch()
    assert report.pages < 400 and all("endless" in reason for reason in report.unfetched.values())


def test_one_page_for_any_path_ends(site, fetch):
    serve(site, ["/docs/"], page("a/", "b/", "c/"))
    report, _ = fetch()
    assert report.pages < 20 and "endless" in report.limits[0]


@pytest.mark.parametrize(
    ("form", "most"),
    [("{path};jsessionid={id}", 13), ("{path}?sid={id}", 25), ("{path}?visit={id}", 45), ("/s/{id}{path}", 45)],
)
def test_a_new_session_id_in_every_link(site, fetch, form, most):
    def answer(handler):
        name = next((name for name in names if name in handler.path), "home")
        return page(*(form.format(path=f"/{other}", id=f"a1{uuid.uuid4().hex}") for other in names), text=name)

    names = [word(number) for number in range(10, 22)]
    site.routes = {"/robots.txt": "", "*": answer}
    report, _ = fetch()
    assert report.pages <= most and all(any(name in path for path in site.paths()) for name in names)
    assert not report.limits


@pytest.mark.parametrize("form", ["/view?key={}", "/doc/{}"])
def test_an_id_that_chooses_the_page_is_no_session_id(site, fetch, form):
    paths = [form.format(uuid.uuid4()) for _ in range(20)]
    site.routes = {path: page(text="Deleted" if number < 5 else word(number)) for number, path in enumerate(paths)}
    site.routes["/"] = page(*paths)
    assert fetch()[0].pages == 21


def test_a_redirect_that_adds_a_session_id_is_followed(site, fetch):
    site.routes = {"/": (302, {"Location": "/?PHPSESSID=abc"}), "/?PHPSESSID=abc": page("/?PHPSESSID=def")}
    report, failures = fetch()
    assert (report.pages, failures, report.unfetched) == (1, {}, {})


@pytest.mark.parametrize("answer", [(503, {}), (429, {}), lambda handler: None])
def test_a_host_that_only_fails_is_given_up(site, fetch, answer):
    serve(site, [f"/p/{number}" for number in range(200)], answer)
    report, failures = fetch()
    assert len(failures) == 200 and len(site.requests) < 70
    assert ["given up" in line for line in report.limits] == [True]


def test_a_failing_section_does_not_cost_the_others(site, fetch):
    def answer(handler):
        if "broken" in handler.path:
            return 500, {}
        return page(handler.path.replace("good", "deep"))

    serve(site, [*(f"/broken/{n}" for n in range(40)), *(f"/good/{n}" for n in range(20))], answer)
    assert fetch()[0].pages == 41


def test_missing_pages_are_no_failing_host(site, fetch):
    serve(site, [f"/p/{number}" for number in range(40)], (404, {}))
    assert set(fetch()[1].values()) == {"HTTP 404"}
