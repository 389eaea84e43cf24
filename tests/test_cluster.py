import random
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import antmap
from samples import SUBJECTS, groups, html, subject_rows, write_files


def placement(atlas):
    return {page.id: (page.topic, page.topic_name, page.x, page.y, page.confidence) for page in atlas.pages}


def test_topics_are_the_subjects_and_are_named_after_them():
    atlas = antmap.cluster(subject_rows(30, SUBJECTS))
    assert groups(atlas.pages) == sorted([subject] for subject in SUBJECTS)
    for page in atlas.pages:
        assert page.topic_name.lower().split(", ")[0].split()[0] in SUBJECTS[page.id.split("/")[0]].split()


def test_topics_are_numbered_largest_first():
    rows = subject_rows(10, ["goats"]) + subject_rows(30, ["stars"]) + subject_rows(20, ["bread"])
    assert antmap.cluster(rows, topics=3).labels == [2] * 10 + [0] * 30 + [1] * 20


@pytest.mark.parametrize("topics", [None, 4])
def test_order_and_jobs_do_not_matter(topics):
    rows = subject_rows(500, SUBJECTS)
    rows += [{"id": f"copy{i}", "text": rows[0]["text"]} for i in range(3)]
    shuffled = random.Random(1).sample(rows, len(rows))
    assert placement(antmap.cluster(rows, topics=topics, jobs=1)) == placement(
        antmap.cluster(shuffled, topics=topics, jobs=3)
    )


@pytest.mark.parametrize("pages", [1, 2, 5, 20])
def test_small_piles(pages, tmp_path):
    atlas = antmap.cluster(subject_rows(10, ["goats", "stars"])[:pages])
    atlas.save(tmp_path)
    assert len({(page.x, page.y) for page in atlas.pages}) == pages
    assert all(topic.name != "Unnamed" for topic in atlas.topics)
    if pages >= 5:
        assert groups(atlas.pages) == [["goats"], ["stars"]]


def test_identical_pages_are_one_topic():
    atlas = antmap.cluster(["Goats give milk"] * 30)
    assert atlas.labels == [0] * 30
    assert len({(page.x, page.y) for page in atlas.pages}) == 30
    assert sum(not page.duplicate_of for page in atlas.pages) == 1


def test_more_topics_than_distinct_pages_warns():
    with pytest.warns(antmap.AntmapWarning, match="only 2 of the pages differ"):
        assert len(antmap.cluster(["goat milk", "star dust"] * 5, topics=3).topics) == 2


def test_a_page_without_words_is_skipped_and_a_stranger_is_kept():
    atlas = antmap.cluster(["", *(row["text"] for row in subject_rows(10)), " ... ", "zyzzyva quux", None], topics=3)
    assert [label < 0 for label in atlas.labels] == [True] + [False] * 30 + [True, False, True]
    assert [(skip.id, skip.reason) for skip in atlas.skipped] == [(id, "has no words") for id in ("1", "32", "34")]
    assert atlas.pages[-1].confidence == 0


@given(st.lists(st.text(max_size=20) | st.sampled_from(list(SUBJECTS.values())), max_size=12), st.booleans())
def test_any_texts_get_a_topic_or_a_skip(texts, with_copy):
    texts = [*texts, "goat", *["goat"] * with_copy]
    atlas = antmap.cluster(texts)
    assert len(atlas.labels) == len(texts) == len(atlas.pages) + len(atlas.skipped)
    assert len({(page.x, page.y) for page in atlas.pages}) == len(atlas.pages)
    assert {page.topic for page in atlas.pages} == {topic.topic for topic in atlas.topics}


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        pl.DataFrame,
        iter,
        lambda rows: pd.DataFrame(rows).set_index("id"),
        lambda rows: pl.LazyFrame(rows),
        lambda rows: (pd.DataFrame(part) for part in (rows[:7], rows[7:])),
        lambda rows: (antmap.Page(row["text"], id=row["id"]) for row in rows),
    ],
)
def test_every_kind_of_input_gives_the_same(convert, atlas):
    assert placement(antmap.cluster(convert(subject_rows(20)), topics=3)) == placement(atlas)


def test_a_string_in_a_list_is_a_text(farm):
    assert [page.excerpt for page in antmap.cluster([farm.name, "<p>goat</p>"]).pages] == [farm.name, "<p>goat</p>"]


@pytest.mark.parametrize(
    ("pages", "options", "message"),
    [
        ("pages/", {}, "antmap.read"),
        ([3], {}, "item 0 is a int"),
        ({"text": "goat"}, {}, "not one dict"),
        ([], {}, "no pages"),
        (["goat"], {"topics": 2}, "2 topics of 1 page"),
        (["goat"], {"topics": 0}, "not 0"),
        (["goat"], {"seed": -1}, "not -1"),
        (["goat"], {"jobs": 1.5}, "not 1.5"),
    ],
)
def test_wrong_calls(pages, options, message):
    with pytest.raises(antmap.AntmapError, match=message):
        antmap.cluster(pages, **options)


def test_a_script_needs_no_main_guard_and_the_library_prints_nothing(tmp_path):
    write_files(tmp_path / "site", {f"{row['id']}.html": html("", row["text"]) for row in subject_rows(10)})
    script = """
import multiprocessing
multiprocessing.set_start_method("spawn")
import antmap
atlas = antmap.cluster(antmap.read("site"), jobs=2)
atlas.save("out")
print(len(antmap.load("out").pages))
"""
    write_files(tmp_path, {"script.py": script})
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("30\n", "")
