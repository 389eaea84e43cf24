import shutil
from pathlib import Path

import pytest

import antmap
from antmap.records.texts import Texts
from antmap.search import bm25
from samples import subject_rows

PADDING = "Walkers visit the valley during summer. " * 30


def atlas_of(texts, titles=None, **options):
    """These texts by their ids, among sixty pages on other subjects."""
    rows = [{"id": id, "text": text, "title": (titles or {}).get(id, "")} for id, text in texts.items()]
    return antmap.cluster(rows + subject_rows(20), **options)


def found(atlas, query, limit=100):
    return [hit.id for hit in atlas.search(query, limit=limit)]


@pytest.mark.parametrize("keeps_text", [True, False])
def test_a_title_finds_its_page_first(keeps_text):
    titles = ["CREATE TABLE", "CREATE TABLE AS", "4.2. Tables", "About", "What is it?", "Table creation", "C", "C++"]
    titles = {title: f"{title} | Farm Manual" for title in titles}
    texts = {id: f"{PADDING} Part {n}." for n, id in enumerate(titles)} | {"spam": "create table " * 20}
    atlas = atlas_of(texts, titles, text=keeps_text)
    for id, title in titles.items():
        assert [found(atlas, query)[0] for query in (title, id, id.lower(), f'"{title}"')] == [id] * 4
    assert found(atlas, "tables")[0] == "4.2. Tables"


def test_rare_words_and_short_pages_count_for_more():
    atlas = atlas_of({"short": "A zebu grazes.", "long": f"{PADDING} A zebu grazes."})
    assert found(atlas, "ZEBU")[:2] == ["short", "long"]
    assert found(atlas, "goat zebu")[0] == "short"


@pytest.fixture(scope="module")
def kites():
    texts = {
        "apart": "A kite, red and torn.",
        "in a row": f"{PADDING} We saw a Red\nkite there.",
        "inside words": "A tired kitesurfer lost his kite and went red.",
    }
    return atlas_of(texts)


def test_words_in_a_row_rank_higher(kites):
    assert found(kites, "red kite")[:2] == ["in a row", "apart"]
    assert found(kites, 'red "kite') == found(kites, "red \udcff kite") == found(kites, "red kite")


@pytest.mark.parametrize("query", ['"red kite"', "“red kite” goat", '"a red" "kite there"', '"we saw a"'])
def test_a_quoted_phrase_must_match(kites, query):
    assert found(kites, query) == ["in a row"]


def test_a_phrase_that_no_page_has_finds_nothing(kites):
    assert found(kites, '"torn kite"') == []
    with pytest.raises(antmap.UsageError, match="no word"):
        kites.search('""')


@pytest.mark.parametrize("query", ["goat milk", '"goat"', "the", "red kite"])
def test_scores_fall_from_at_most_one_whatever_the_limit(kites, query):
    hits = kites.search(query, limit=10**20)
    scores = [hit.score for hit in hits]
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] <= scores[0] <= 1
    assert kites.search(query, limit=2) == hits[:2]


@pytest.mark.parametrize("is_large", [False, True])
def test_numbers_letters_and_function_words(is_large, monkeypatch):
    if is_large:
        monkeypatch.setattr(bm25, "_MOST_WORDS_TO_READ", 0)
    texts = {
        "11": "Apollo 11 carried vitamin D.",
        "13": "Apollo 13 carried vitamin C.",
        "hamlet": f"{PADDING} To be, or not to be.",
        "other": "Not to go, or to be gone.",
    }
    atlas = atlas_of(texts)
    queries = "apollo 11", "apollo 13", "13", "vitamin c", "vitamin d", "to be or not to be"
    assert [found(atlas, query)[0] for query in queries] == ["11", "13", "13", "13", "11", "hamlet"]


def test_chinese_and_german_beside_english():
    texts = {
        "zh": "我们的球队在北京大学赢得了这场篮球比赛，观众都非常高兴。",
        "zh apart": "这场比赛之后，我们的孩子在学校里打篮球，大家都非常高兴。",
        "de": "Die Häuser an der großen Straße sind alt, und wir wohnen dort schon seit vielen Jahren mit den Kindern.",
    }
    atlas = atlas_of(texts)
    assert found(atlas, "篮球比赛")[:2] == ["zh", "zh apart"]
    assert found(atlas, '"篮球比赛"') == found(atlas, '"北京"') == ["zh"]
    assert found(atlas, '"GROẞEN Straße"') == ["de"]


def test_a_vowel_sign_is_part_of_its_word():
    atlas = atlas_of({"less": "यहाँ कम पानी है", "lack": "यहाँ कमी पानी की है, और कम दूध"})
    assert found(atlas, '"कम पानी"') == ["less"]


def test_a_later_search_reads_only_the_best_pages(monkeypatch):
    atlas = antmap.cluster(subject_rows(200), topics=3)
    atlas.search("1984")
    read = []
    read_text = Texts.read
    monkeypatch.setattr(Texts, "read", lambda texts, key: read.append(key) or read_text(texts, key))
    assert len(found(atlas, "goat 1985 star bread", 1000)) > 400
    assert 0 < len(read) <= 100


def test_without_text_a_phrase_matches_in_excerpts(cli):
    atlas_of({"early": "A red kite flew.", "late": f"{PADDING} A red kite flew."}, text=False).save("out")
    status, output, errors = cli("search", "out", '"red kite"')
    assert (status, "early" in output, "late" in output) == (0, True, False)
    assert "only in the title and excerpt" in errors
    assert set(found(antmap.load("out"), "red kite")[:2]) == {"early", "late"}


def test_an_atlas_of_format_1(tmp_path):
    shutil.copy(Path(__file__).parent / "atlases/format-1.sqlite", tmp_path / "atlas.sqlite")
    atlas = antmap.load(tmp_path)
    page = atlas.pages[0]
    opening = " ".join(page.excerpt.split()[:6])
    assert page.id in found(atlas, f'"{opening}"')
    assert found(atlas, "the")
