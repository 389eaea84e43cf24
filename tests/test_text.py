import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import antmap
from antmap.common.arrays import factorise_distinct, objects
from antmap.common.page import Document
from antmap.text.content import NoPage
from antmap.text.extract import extract
from antmap.text.pieces import lowered_words
from antmap.text.splitting import WordsBuilder, pack_text, split_words
from samples import PROSE, groups, html, record, response, sentence, write_files


def content(markup, **fields):
    return extract(Document("page", "test", "html", markup, **fields))


def words(text):
    found = split_words([([], [text])])
    return [found.spellings[token] for token in found.tokens.view()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Goat's milk, e-mail_me (2024)", "Goat's milk e mail me 2024"),
        ("l’hôtel—très ‘bon’ ﬁn", "l'hôtel très bon fin"),
        ("北京大学今天开设实验室。", "北京 大学 今天 开设 实验 室"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("ภาษาไทยง่าย", "ภาษา ไทย ง่าย"),
        ("... ' —", ""),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_words_remember_what_joined_them():
    found = split_words([(["Self-driving cars"], ["cost a lot - say some. 北京大学"]), ([], []), ([], ["end"])])
    assert found.text(np.arange(11)) == "Self-driving cars, cost a lot, say some, 北京大学, end"
    assert (found.block_lengths.tolist(), found.page_lengths.tolist()) == ([3, 7, 1], [2, 0, 1])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_undeclared_encodings(encoding):
    text = "Козы дают молоко, а овцы дают шерсть. Фермеры продают сыр на рынке каждую неделю."
    assert content(f"<p>{text}</p>".encode(encoding)).blocks == [text]


def test_main_content_leaves_the_menus():
    page = content(html(body=f"<nav><a href=/>Home</a></nav><article><p>{PROSE}</p></article><footer>Terms</footer>"))
    assert page.blocks == [PROSE.strip()]


@pytest.mark.parametrize(
    "body",
    [
        f"<div id=app></div><script src=a.js></script><noscript>{PROSE}</noscript>",
        "<ul>" + "<li><a href=x>Goats give milk</a>" * 30 + "</ul>",
        "<p>Goats gi&shy;ve&nbsp;milk</p>",
        f"<h1>How to fix a 404 page not found error</h1><p>{PROSE}</p>",
        f"<form><input type=password></form><p>{PROSE}</p>",
    ],
)
def test_unusual_pages_keep_their_text(body):
    assert "Goats give milk" in " ".join(content(html(body=body)).blocks)


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        (html("Shop", "<div id=root></div><noscript>Please enable JavaScript.</noscript><script></script>"), "shell"),
        (html("Page not found | Farm", "<p>Try the search.</p>"), "soft 404"),
        (html("Farm", "<h1>Oops! That page can’t be found.</h1>"), "soft 404"),
        (html("Sign in - Farm", f"<h1>Sign in</h1><form><input type=password></form>{PROSE}"), "login wall"),
        (html("Farm", "<p>You must be logged in to see this.</p>"), "login wall"),
        (html("Just a moment...", "Checking your browser"), "bot check"),
        (html("Moved", "Click here", '<meta HTTP-EQUIV="Refresh" content="0; URL=b.html">'), "redirect"),
    ],
)
def test_pages_that_stand_in_for_the_real_one(markup, reason):
    with pytest.raises(NoPage, match=reason):
        content(markup)


def test_each_page_gets_its_language():
    texts = {
        "en": "The goats are in the barn, and they will be milked when the farmer comes back from the market. ",
        "de": "Die Ziegen sind im Stall, und sie werden gemolken, wenn der Bauer von dem Markt zurück ist. ",
        "fr": "Les chèvres sont dans la grange, et elles seront traites quand le fermier sera de retour du marché. ",
        "ru": "Козы стоят в сарае, и их будут доить, когда фермер вернётся с рынка, но это будет только вечером. ",
        "ja": "ヤギは納屋にいて、農家の人が市場から帰ってきたら乳をしぼります。",
    }
    rows = [text * 3 for text in texts.values()] + [texts["en"] + str(number) for number in range(5)] + ["Goat milk"]
    assert [page.language for page in antmap.cluster(rows).pages] == [*texts, *["en"] * 6]


def link_pairs(path):
    state = antmap.cluster(antmap.read(path)).state
    ids, edges, texts = state.pages.id, state.index.edges, state.index.links.anchor_texts
    return {
        (ids[one], ids[other], texts[anchor])
        for one, other, anchor in zip(edges.origins, edges.targets, edges.anchors, strict=True)
    }


def test_links_between_saved_files(tmp_path):
    def page(*links, head=""):
        return html(body="".join(f'<a href="{href}">{text}</a> ' for href, text in links), head=head)

    files = {
        "index.html": page(
            ("docs/a%20b.html#top", "spaced"), ("https://www.farm.example/saved", "copy"), ("#x", "self")
        ),
        "docs/a b.html": page(("../", "up"), ("/list.php?id=2", "query"), ("mailto:a@farm.example", "mail")),
        "list.php@id=2.html": page(("a b.html", "based"), head='<base href="/docs/">'),
        "Saved.html": "<!-- saved from url=(0025)http://farm.example/saved -->" + page(("index.html", "local")),
    }
    assert link_pairs(write_files(tmp_path, files)) == {
        ("index.html", "docs/a b.html", "spaced"),
        ("index.html", "Saved.html", "copy"),
        ("docs/a b.html", "index.html", "up"),
        ("docs/a b.html", "list.php@id=2.html", "query"),
        ("list.php@id=2.html", "docs/a b.html", "based"),
        ("Saved.html", "index.html", "local"),
    }


def test_links_between_captures(tmp_path):
    one, other = "https://farm.example/a/one", "https://farm.example/b/"
    data = record(one, response(html(body='<a href="../b/index.html">Other</a><a href="/gone">Gone</a>'))) + record(
        other
    )
    assert link_pairs(write_files(tmp_path, {"c.warc": data})) == {(one, other, "Other")}


def templated_sites(each):
    """Three subjects on each of three sites. A template has six times a page's words, in plain paragraphs."""
    draw = random.Random(0)
    for site in "alpha", "bravo", "delta":
        own = ["".join(draw.choices("bcdfglmnprstaeiou", k=7)) for _ in range(240)]
        top, bottom = (
            "".join(f"<p>{' '.join(own[i : i + 12])}</p>" for i in range(at, at + 120, 12)) for at in (0, 120)
        )
        for number in range(each):
            for subject in "goats", "stars", "bread":
                body = f"{top}<p>{sentence(subject, draw)}</p>{bottom}<p>Updated {draw.randrange(999)} by {site}</p>"
                title = f"{sentence(subject, draw, 3)} | {site} times"
                yield f"{subject}/{site}{number}.html", f"https://{site}.example/{subject}{number}", html(title, body)


@pytest.mark.parametrize("each", [3, 15])
@pytest.mark.parametrize("has_urls", [True, False])
def test_topics_follow_subjects_and_not_templates(each, has_urls):
    rows = [{"id": id, "url": url * has_urls, "html": markup} for id, url, markup in templated_sites(each)]
    atlas = antmap.cluster(rows, topics=3)
    assert groups(atlas.pages) == [["bread"], ["goats"], ["stars"]]
    assert max(page.word_count for page in atlas.pages) <= 40
    assert not any("times" in keyword for topic in atlas.topics for keyword in topic.keywords)


def test_copies_do_not_erase_each_other():
    draw = random.Random(0)
    story = "\n".join(sentence("goats", draw) for _ in range(4))
    near_copies = [f"{story}\nSeen by {name}" for name in "abcdefgh"]
    atlas = antmap.cluster([story] * 8 + near_copies + [sentence("stars", draw) for _ in range(8)], topics=2)
    assert min(page.word_count for page in atlas.pages[:16]) >= 160
    assert len(set(atlas.labels[:16])) == 1


@given(st.lists(st.text("ab1 -.'’é“中文，３．のก_", max_size=12), max_size=6))
def test_a_query_has_the_words_that_a_page_would_have(blocks):
    words = split_words([([], blocks)])
    assert [words.spellings[token].lower() for token in words.tokens.view()] == lowered_words(blocks)
    assert words.block_lengths.tolist() == [len(lowered_words([block])) for block in blocks]


def test_words_keep_their_numbers_as_the_table_of_pieces_grows():
    builder = WordsBuilder()
    batches = [[f"w{number} 山羊" for number in range(size)] for size in (1, 40, 3000, 2)]
    for blocks in batches:
        builder.add(pack_text([([], blocks)]))
    words = builder.build()
    assert len(words.spellings) == 3001
    assert [words.spellings[token] for token in words.tokens.view()] == " ".join(map(" ".join, batches)).split()


@given(st.lists(st.text("ab", min_size=1, max_size=20), max_size=30))
def test_words_of_any_length_and_place_share_a_number_only_if_they_are_the_same(spelled):
    found = split_words([([], [" ".join(spelled)])])
    assert [found.spellings[token] for token in found.tokens.view()] == spelled
    assert len(found.spellings) == len(set(spelled))


def test_a_piece_may_hold_far_more_words_than_the_text_has_pieces():
    assert words("—".join(["é"] * 500)) == ["é"] * 500


def test_the_punctuation_of_one_page_says_nothing_of_the_next():
    alone = split_words([([], ["goat milk"])])
    after = split_words([([], ["total="]), ([], ["goat milk"])])
    assert after.gaps.view()[1:].tolist() == alone.gaps.view().tolist()


@given(st.lists(st.text("ab\0é山", max_size=12)))
def test_terms_are_numbered_in_the_order_of_their_letters(terms):
    names, numbers = factorise_distinct(objects(["", *terms]))
    assert names == sorted({"", *terms})
    assert [names[number] for number in numbers[1:]] == terms
