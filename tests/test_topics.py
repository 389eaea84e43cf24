import random

import numpy as np
import pytest

import antmap
from antmap.report.fonts import font_for
from samples import (
    SUBJECTS,
    groups,
    made_up_subjects,
    made_up_word,
    read_csv,
    sentence,
    subject_rows,
    write_files,
    write_jsonl,
)


@pytest.mark.parametrize("subjects", [2, 7, 100])
def test_the_number_of_topics_is_that_of_the_subjects(subjects):
    atlas = antmap.cluster(made_up_subjects(subjects, 60 if subjects < 100 else 15))
    assert abs(len(atlas.topics) - subjects) <= subjects // 20
    assert antmap.evaluate(atlas, by_folder=True).f > 0.95


def test_a_large_pile_of_noisy_lines_is_not_just_halved():
    draw = random.Random(0)

    def word(subject):
        """One in ten is of the subject, and nearly as many are of its half of the subjects."""
        share = draw.random()
        if share < 0.1:
            number = 10_000 + 100 * subject + draw.randrange(60)
        elif share < 0.18:
            number = 20_000 + 100 * (subject % 2) + draw.randrange(30)
        else:
            number = 10 + int(3000 * draw.random() ** 2)
        return made_up_word(number)

    lines = [" ".join(word(line % 12) for _ in range(20)) for line in range(1200)]
    assert len(antmap.cluster(lines).topics) > 5


def test_a_pile_without_structure_is_said_to_have_none(cli, tmp_path):
    write_jsonl(tmp_path / "noise.jsonl", made_up_subjects(3, 100, own_share=0))
    _, output, _ = cli("cluster", "noise.jsonl")
    assert "300 pages in 1 topic, in" in output and "no topic structure" in output


def neighbours_alike(atlas, key):
    at = {(page.x, page.y): key(page) for page in atlas.pages}
    return np.mean([at[x + 1, y] == value for (x, y), value in at.items() if (x + 1, y) in at])


@pytest.mark.parametrize("each", [40, 1100])
def test_large_topics_have_subtopics_and_both_are_regions(each):
    atlas = antmap.cluster(made_up_subjects(5, each), topics=5)
    assert {part.topic for part in atlas.subtopics} == {0, 1, 2, 3, 4}
    for topic in atlas.topics:
        parts = [part for part in atlas.subtopics if part.topic == topic.topic]
        assert [part.subtopic for part in parts] == list(range(len(parts)))
        assert sum(part.pages for part in parts) == topic.pages
        assert len({topic.name, *(part.name for part in parts)}) == len(parts) + 1
    assert len({(page.x, page.y) for page in atlas.pages}) == len(atlas.pages)
    assert neighbours_alike(atlas, lambda page: page.topic) > 0.97
    assert neighbours_alike(atlas, lambda page: (page.topic, page.subtopic)) > 0.6


def test_a_page_between_two_topics_is_the_least_sure():
    draw = random.Random(0)
    mixed = {"id": "mixed", "text": f"{SUBJECTS['goats']} {SUBJECTS['stars']} {sentence('bread', draw, 5)}"}
    pages = antmap.cluster([*subject_rows(20), mixed], topics=3).pages
    assert all(0 <= page.confidence <= 1 for page in pages)
    assert min(pages, key=lambda page: page.confidence).id == "mixed"


def test_the_seed_moves_the_cells_and_not_the_topics():
    one, other = (antmap.cluster(subject_rows(20), seed=seed) for seed in (0, 1))
    assert one.labels == other.labels
    assert [(page.x, page.y) for page in one.pages] != [(page.x, page.y) for page in other.pages]


def test_names_are_phrases_in_the_pages_own_spelling():
    draw = random.Random(0)
    themes = {"goats": "stem cells", "stars": "Bank of England", "bread": "NASA"}
    texts = [
        f"The {phrase}. {sentence(name, draw, 8)}. Of {phrase}, please."
        for name, phrase in themes.items()
        for _ in range(15)
    ]
    assert {topic.name.split(", ")[0] for topic in antmap.cluster(texts, topics=3).topics} == {
        "Stem cells",
        "Bank of England",
        "NASA",
    }


ANIMALS_AND_TRAINS = {
    "de": (
        "Die Ziegen und die Schafe sind auf der Weide",
        "Der Zug und die Lokomotive sind in dem Bahnhof",
        "die der und",
    ),
    "zh": ("山羊和绵羊在牧场的草地上", "火车和乘客在车站的站台上", "的 和 在"),
    "ja": ("ヤギと羊は牧場の草原にいます", "電車と乗客は駅のホームにいます", "と は の に"),
    "th": ("แพะและแกะอยู่ในทุ่งหญ้าของฟาร์ม", "รถไฟและผู้โดยสารอยู่ในสถานีของเมือง", "และ ใน ของ"),
    "ar": ("الماعز والخروف في المرعى من المزرعة", "القطار والركاب في المحطة من المدينة", "في من"),
    "hi": ("बकरी और भेड़ खेत के चरागाह में हैं", "रेलगाड़ी और यात्री शहर के स्टेशन में हैं", "और के में हैं"),
}


@pytest.mark.parametrize("language", ANIMALS_AND_TRAINS)
def test_languages(language):
    *texts, stops = ANIMALS_AND_TRAINS[language]
    atlas = antmap.cluster(
        [{"id": f"{n}/{i}", "text": f"{text} {i}"} for n, text in enumerate(texts) for i in range(10)], topics=2
    )
    assert groups(atlas.pages) == [["0"], ["1"]]
    assert {page.language for page in atlas.pages} == {language}
    assert not {word.lower() for topic in atlas.topics for word in topic.keywords} & set(stops.split())


def test_a_name_that_no_font_can_draw_becomes_a_number_and_a_warning(atlas, tmp_path):
    assert font_for("Goats") is not None
    atlas.rename(0, "\U000e1234")
    with pytest.warns(antmap.AntmapWarning, match="map.png: no installed font"):
        atlas.save(tmp_path)


def test_language_and_stop_words_options(cli, farm, tmp_path):
    write_files(tmp_path, {"stop.txt": "# too common\nGoats\nstar, bread\n".encode("utf-16")})
    cli("cluster", farm, "--stop-words", "stop.txt", "--language", "en-GB")
    keywords = " ".join(topic["keywords"] for topic in read_csv(tmp_path / "antmap-out/topics.csv")).replace(";", "")
    assert not {"goat", "star", "bread"} & set(keywords.split())
    cli("cluster", farm, "--language", "de")
    assert {page["language"] for page in read_csv(tmp_path / "antmap-out/pages.csv")} == {"de"}
    assert cli("cluster", farm, "--language", "German")[0] == 2


def test_search_results_group_by_sense_without_the_query():
    draw, senses = random.Random(0), ["goats"] * 30 + ["stars"] * 6 + ["bread"] * 3
    results = [
        {
            "id": f"{s}/{i}",
            "title": "Jaguars",
            "text": f"{SUBJECTS[s].split()[0]} jaguar {' '.join(draw.sample(SUBJECTS[s].split()[:6], 4))} w{i}a w{i}b",
        }
        for i, s in enumerate(senses)
    ]
    results += [{"id": f"other/{i}", "text": f"jaguar z{i}a z{i}b z{i}c"} for i in range(25)]
    atlas = antmap.cluster(results, query="jaguar")
    assert groups(atlas.pages) == [["bread"], ["goats"], ["other"], ["stars"]]
    assert atlas.pages[-1].topic_name == "Other results"
    assert "jaguar" not in str(atlas.topics).lower()


def test_copies_share_a_topic_and_count_once():
    rows = made_up_subjects(3, 20)
    near = [{"id": f"near/{i}", "text": f"{rows[0]['text']} extra{i}"} for i in range(60)]
    atlas = antmap.cluster([*rows, *near, {"id": "exact/copy", "text": rows[0]["text"]}], topics=3)
    assert len(set(atlas.labels[:60])) == 3 and set(atlas.labels[60:]) == {atlas.labels[0]}
    assert {page.duplicate_of for page in atlas.pages[60:]} == {rows[0]["id"]}
    assert [page.flags for page in atlas.pages[-2:]] == [["near-duplicate"], ["duplicate"]]
    assert not any(page.duplicate_of for page in atlas.pages[:60])


def test_url_words_and_links_count_unless_turned_off():
    paths = "dairy/farm", "night/sky"
    rows = [
        {"id": f"{n % 2}/{n}", "url": f"https://site.example/{paths[n % 2]}/{n}", "text": chr(0x4E00 + n)}
        for n in range(30)
    ]
    with_links, without = (antmap.cluster(rows, topics=2, links=links) for links in (True, False))
    assert antmap.evaluate(with_links, by_folder=True).f > antmap.evaluate(without, by_folder=True).f + 0.05


def test_a_menu_on_every_page_does_no_harm():
    rows = [row | {"url": f"https://site.example/{n}"} for n, row in enumerate(made_up_subjects(4, 20))]
    linked = [row | {"links": [other["url"] for other in rows[:30]]} for row in rows]
    assert antmap.evaluate(antmap.cluster(linked, topics=4), by_folder=True).f == 1


def test_own_vectors_decide_where_words_cannot():
    rows = made_up_subjects(3, 30, own_share=0)
    vectors = np.eye(8)[[int(row["id"][1]) for row in rows]] + np.random.default_rng(0).normal(0, 0.1, (90, 8))
    assert antmap.evaluate(antmap.cluster(rows, vectors=vectors), by_folder=True).f > 0.95
    with pytest.raises(antmap.UsageError, match="89 vectors for 90 inputs"):
        antmap.cluster(rows, vectors=vectors[1:])


def test_an_encoder_from_a_folder_is_used_to_cluster_add_and_search(tiny_model):
    rows = [{"id": f"{stem}/{n}", "text": f"{stem}{n}"} for stem in ("cat", "car") for n in range(30)]
    atlas = antmap.cluster(rows, topics=2, model=tiny_model)
    assert groups(atlas.pages) == [["car"], ["cat"]]
    assert atlas.add(["cat35", "car35"]).labels == [atlas.labels[0], atlas.labels[30]]
    assert {atlas.pages[0].topic} == {hit.topic for hit in atlas.search("cat39")}


def test_a_folder_without_a_model_is_a_clear_error(cli, farm, tmp_path):
    status, _, errors = cli("cluster", farm, "--model", tmp_path)
    assert status == 1 and "it needs tokenizer.json" in errors
