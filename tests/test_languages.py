"""Each page's language, and the words that it has in that language."""

import pytest

import antmap
from antmap.text.pieces import words_in
from antmap.text.stems import TermRules
from samples import html

GERMAN = "Die Ziegen sind im Stall, und sie werden gemolken, wenn der Bauer von dem Markt zurück ist. "
POLISH = (
    "Kozy stoją w oborze, ponieważ gospodarz pojechał rano sprzedawać sery. Wieczorem wróci, wydoi zwierzęta "
    "i zaniesie mleko do chłodnej piwnicy, gdzie dojrzewają największe kręgi przeznaczone na jesienny jarmark."
)
GERMAN_PILE = [{"id": str(number), "text": f"{GERMAN} {number}"} for number in range(80)]


def languages(atlas):
    return {page.id: page.language for page in atlas.pages}


def test_a_minority_keeps_its_language():
    stated = {"id": "stated", "html": html("Sery", "<p>Oscypek</p>").replace("<html", "<html lang=pl-PL", 1)}
    wrongly_stated = {"id": "theme", "html": html("Kozy", POLISH).replace("<html", "<html lang=en", 1)}
    found = languages(antmap.cluster([*GERMAN_PILE, {"id": "plain", "text": POLISH}, stated, wrongly_stated]))
    assert [found[id] for id in ("0", "plain", "stated", "theme")] == ["de", "pl", "pl", "pl"]


def test_a_foreign_opening_does_not_decide_a_text_s_language():
    menu = "Welcome to our website, where you can read all about the farm and the people who work there every day. "
    found = languages(antmap.cluster([*GERMAN_PILE, {"id": "plain", "text": menu + 3 * POLISH}]))
    assert found["plain"] == "pl"


def test_added_pages_vote_with_the_atlas():
    atlas = antmap.cluster(GERMAN_PILE)
    atlas.add([{"id": "short", "text": "Camembert Roquefort"}, {"id": "long", "text": POLISH}])
    assert [languages(atlas)[id] for id in ("short", "long")] == ["de", "pl"]


@pytest.mark.parametrize(
    ("language", "subject", "function_word"),
    [("es", "trabajo", "porque"), ("de", "Recht", "nicht"), ("ru", "деньги", "чтобы"), ("bg", "време", "на")],
)
def test_only_function_words_are_stopped(language, subject, function_word):
    assert [bool(term) for term in TermRules().terms([subject, function_word], language)] == [True, False]


def test_search_finds_function_words_and_numbers():
    texts = ["The Who played loud guitars", "Orwell wrote 1984 on an island", "Goats give milk"]
    atlas = antmap.cluster(texts)
    assert [atlas.search(words)[0].id for words in ("the who", "1984")] == ["1", "2"]


def test_thai_words_stay_whole():
    assert words_in(["ทำงานน้ำตาล"]) == ["ทำงาน", "น้ำตาล"]


@pytest.mark.parametrize("spellings", [("İstanbul", "istanbul", "Istanbul"), ("IŞIKLAR", "Işıklar", "ışıklar")])
def test_turkish_capitals(spellings):
    assert len(set(TermRules().terms(spellings, "tr"))) == 1
