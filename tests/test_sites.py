"""Whole sites: listings, translations, series, the site's own names, and flags that can be trusted."""

import random
from collections import Counter

import pytest

import antmap
from samples import SUBJECTS, groups, html, made_up_subjects, sentence, write_files

NAMES = {"goats": "Keeping Livestock", "stars": "The Night Sky", "bread": "Baking at Home"}
GERMAN = "Der Text ist nicht lang, aber wir haben ihn für die Leser der Seite aus dem Englischen übersetzt. "


def text(subject, seed, words=120):
    return sentence(subject, random.Random(f"{subject}{seed}"), words)


def post(subject, number, head="", more=""):
    title = f"{SUBJECTS[subject].split()[number % 8].title()} {'abcdefghijklmnopqrstuvwxyz'[number]}"
    return html(f"{title} | Our Farm", f"{more}<main><h1>{title}</h1><p>{text(subject, number)}</p></main>", head)


def posts():
    return {f"{subject}-{number}.html": post(subject, number) for subject in NAMES for number in range(15)}


def listing(title, names, before="", teasers=False):
    entry = "<h2><a href={0}>Read {0}</a></h2><p>{1}</p>" if teasers else "<li><a href={0}>Read {0}</a>"
    entries = "".join(entry.format(before + name, text(name.partition("-")[0], name, 50)) for name in names)
    return html(f"{title} | Our Farm", f"<main><h1>{title}</h1>{entries}</main>")


def cluster_site(folder, pages, **options):
    write_files(folder, pages)
    atlas = antmap.cluster(antmap.read(folder), **options)
    return atlas, {page.id: page for page in atlas.pages}


def blog():
    pages = posts()
    names = list(pages)
    for subject, name in NAMES.items():
        own = [post for post in names if post.startswith(subject)]
        pages[f"tag/{subject}.html"] = listing(f"Tag: {name}", own, "../", teasers=True)
    for month in range(4):
        pages[f"month{month}.html"] = listing(f"Month {month}", names[month::4])
    return pages


def test_listings_join_what_they_list_and_name_it(tmp_path):
    atlas, pages = cluster_site(tmp_path, blog())
    listings = {id for id, page in pages.items() if page.kind == "listing"}
    assert listings == {id for id in pages if id.startswith(("tag", "month"))}
    assert not any(pages[id].flags for id in listings)
    for subject, name in NAMES.items():
        assert {page.topic_name for id, page in pages.items() if subject in id} == {name}
    assert {pages[f"month{month}.html"].topic_name for month in range(4)} == {"Indexes and listings"}
    assert not listings & {id for pair in atlas.link_suggestions for id in (pair.page, pair.other)}


def test_a_given_number_of_topics_leaves_none_for_listings(tmp_path):
    atlas, _ = cluster_site(tmp_path, blog(), topics=3)
    assert {topic.name for topic in atlas.topics} == set(NAMES.values())


def test_added_listings_go_by_what_they_list(tmp_path):
    atlas, _ = cluster_site(tmp_path, blog())
    stars = [f"stars-{number}.html" for number in range(5)]
    write_files(tmp_path, {"best.html": listing("Goat milk", stars), "all.html": listing("Goat milk", posts())})
    atlas.add(antmap.read(tmp_path))
    found = {page.id: (page.kind, page.topic_name) for page in atlas.pages}
    assert found["best.html"] == ("listing", "The Night Sky")
    assert found["all.html"] == ("listing", "Indexes and listings")


def test_the_name_that_a_removed_page_gave_goes_with_it(tmp_path):
    atlas, _ = cluster_site(tmp_path, blog())
    (tmp_path / "tag/goats.html").unlink()
    atlas.add(antmap.read(tmp_path), prune=True)
    assert "Keeping Livestock" not in {topic.name for topic in atlas.topics}


@pytest.mark.parametrize("evidence", ["headings", "breadcrumbs"])
def test_headings_and_breadcrumbs_name_topics(tmp_path, evidence):
    pages = posts()
    if evidence == "headings":
        lists = (
            f"<h2>{name}</h2>" + "".join(f"<li><a href={id}>Read {id}</a>" for id in pages if subject in id)
            for subject, name in NAMES.items()
        )
        pages["index.html"] = html("Our Farm", "".join(lists))
    else:
        trail = "<ol class=breadcrumb><li><a href=/>Home</a><li>{}</ol>".format
        pages = {f"{s}-{n}.html": post(s, n, more=trail(name)) for s, name in NAMES.items() for n in range(15)}
    atlas, _ = cluster_site(tmp_path, pages)
    assert {topic.name for topic in atlas.topics} == set(NAMES.values())


def german(name, head=""):
    return html(f"Seite {name}", f"<p>{GERMAN * 3} {name[::-1]}</p>", head).replace("<html", "<html lang=de", 1)


@pytest.mark.parametrize(
    ("original", "translation"), [("en/{}.html", "de-DE/{}.html"), ("{}.html", "de/{}.html"), ("{}.html", "{}.de.html")]
)
def test_translations_follow_their_originals(tmp_path, original, translation):
    names = [name.removesuffix(".html") for name in posts()]
    files = dict(zip(map(original.format, names), posts().values(), strict=True))
    atlas, pages = cluster_site(tmp_path, files | {translation.format(name): german(name) for name in names})
    assert len(atlas.topics) == 3
    assert not {"seite", "text", "leser"} & {word.lower() for topic in atlas.topics for word in topic.keywords}
    distances = []
    for name in names:
        first, second = pages[original.format(name)], pages[translation.format(name)]
        assert (first.translation_of, second.translation_of, second.topic) == ("", first.id, first.topic)
        distances.append(max(abs(first.x - second.x), abs(first.y - second.y)))
    assert sorted(distances)[len(distances) * 3 // 4] == 1


def test_hreflang_needs_both_pages_to_agree(tmp_path):
    link = "<link rel=alternate hreflang={} href={}>".format
    pages = posts() | {
        "goats-0.html": post("goats", 0, link("de", "ziegen.html")),
        "ziegen.html": german("Ziegen", link("en", "goats-0.html")),
        "anderes.html": german("Anderes", link("en", "stars-0.html")),
    }
    _, found = cluster_site(tmp_path, pages)
    assert {id: page.translation_of for id, page in found.items() if page.translation_of} == {
        "ziegen.html": "goats-0.html"
    }


def test_departments_are_no_languages(tmp_path):
    _, pages = cluster_site(
        tmp_path,
        {f"{folder}/{n}a.html": post(s, n) for folder, s in (("it", "stars"), ("hr", "goats")) for n in range(10)},
    )
    assert not any(page.translation_of for page in pages.values())


def test_translations_come_and_originals_go(tmp_path):
    atlas, pages = cluster_site(tmp_path, posts())
    write_files(tmp_path, {"de/stars-3.html": german("Sterne")})
    atlas.add(antmap.read(tmp_path))
    added = atlas.pages[-1]
    assert (added.translation_of, added.topic, added.flags) == ("stars-3.html", pages["stars-3.html"].topic, [])
    (tmp_path / "stars-3.html").unlink()
    atlas.add(antmap.read(tmp_path), prune=True)
    assert (atlas.pages[-1].id, atlas.pages[-1].translation_of) == ("de/stars-3.html", "")


def test_a_series_is_one_topic_and_leaves_the_others_their_room():
    subjects = made_up_subjects(6, 15)
    eras = made_up_subjects(3, 60, seed=1)
    notes = [
        {
            "id": f"notes/{n}",
            "title": f"Release 2.{n} notes",
            "text": "fixed crash " * 9 + row["text"].replace(" ", "q "),
        }
        for n, row in enumerate(eras)
    ]
    found = groups(antmap.cluster(subjects + notes).pages)
    assert len(found) == 7 and all(len(classes) == 1 for classes in found)


def test_numbered_pages_on_several_subjects_are_no_series():
    rows = [row | {"title": f"Post {n}"} for n, row in enumerate(made_up_subjects(3, 20))]
    others = [{"id": f"music/{n}", "text": text("music", n)} for n in range(20)]
    assert len(antmap.cluster(rows + others).topics) == 4


def test_each_language_has_its_own_subjects_on_words_alone():
    english = "They said that it would be there by the end of the week, and that we should not worry about it. "
    rows = [
        {"id": f"{language}{row['id']}", "text": filler + row["text"].replace(" ", f"{language} ")}
        for language, filler in (("e", english * 6), ("d", GERMAN * 6))
        for row in made_up_subjects(3, 20)
    ]
    found = groups(antmap.cluster(rows).pages)
    assert len(found) == 6 and all(len(classes) == 1 for classes in found)


def test_no_keyword_is_code_a_formula_or_an_address():
    noise = "pg_authid \\frac{\\theta}{x} www.quux.example/zork getThingValue <code>frobnicate</code> Prev Chapter"
    page = "<p>{} {} </p><pre>def {}xyz(self): pass</pre>".format
    rows = [{"html": page(text(s, n), noise * (s == "goats"), s)} for s in NAMES for n in range(10)]
    atlas = antmap.cluster(rows, topics=3)
    said = {word.lower() for topic in atlas.topics for phrase in topic.keywords for word in phrase.split()}
    assert said <= set(
        " ".join(text(subject, n).lower() for subject in NAMES for n in range(10)).replace(".", "").split()
    )


def test_near_copies_are_not_chained():
    paragraphs = [text(list(NAMES)[number // 20], number, 40) for number in range(60)]
    atlas = antmap.cluster([{"id": str(day), "text": " ".join(paragraphs[day : day + 10])} for day in range(51)])
    gaps = [abs(int(page.id) - int(page.duplicate_of)) for page in atlas.pages if page.duplicate_of]
    assert gaps and max(gaps) <= 5
    assert len(atlas.topics) > 1


def test_flags_give_their_reasons():
    rows = [{"id": f"{s}/{n}", "text": text(s, n)} for s in NAMES for n in range(15)]
    rows += [{"id": "goats/astray", "text": text("stars", 99)}, {"id": "bread/stub", "text": text("bread", 99, 8)}]
    front = {"url": "https://farm.test/stars/", "text": text("stars", 98)}
    pages = {page.id: page for page in antmap.cluster([*rows, front]).pages}
    assert Counter(flag for page in pages.values() for flag in page.flags) == {"misfiled": 1, "thin": 1}
    assert "the section stars as of goats" in pages["goats/astray"].why
    assert pages["goats/astray"].flag_strength > pages["bread/stub"].flag_strength > 0


def test_a_section_s_front_page_is_not_told_to_move_there():
    rows = [{"url": f"https://farm.test/{s}/{n}", "text": text(s, n)} for s in NAMES for n in range(15)]
    rows = [row | {"links": ["https://farm.test/stars/"] * ("goats" in row["url"])} for row in rows]
    atlas = antmap.cluster([*rows, {"url": "https://farm.test/stars/", "text": text("stars", 99)}])
    assert not any(page.flags for page in atlas.pages)
