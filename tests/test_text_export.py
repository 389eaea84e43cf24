import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import antmap
from antmap.report import rows as row_writer
from antmap.report.selection import equal_shares
from samples import subject_rows


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def uneven():
    """Topic 0 has two subtopics of 40 pages, topic 2 has 30 pages, and topic 3 has 6, of which 2 are copies."""
    rows = subject_rows(40, ("goats", "stars")) + subject_rows(30, ["bread"]) + subject_rows(4, ["ships"])
    rows += [row | {"id": f"{row['id']}-copy"} for row in rows[-2:]]
    rows[0]["text"] += "\n\nA second paragraph, with a caf\xe9\u2028and =SUM(1)."
    atlas = antmap.cluster(
        [row | {"owner": row["id"][0]} for row in rows], topics=4, columns=antmap.Columns(keep="owner")
    )
    for number in 0, 1:
        atlas.merge(*(part.number for part in atlas.subtopics if part.topic == number))
    atlas.merge(0, 1)
    assert [topic.pages for topic in atlas.topics] == [80, 30, 6]
    return atlas


def test_rows_have_the_stored_text_in_both_formats_whatever_the_batches(uneven, tmp_path, monkeypatch):
    import pandas
    import polars

    monkeypatch.setattr(row_writer, "_MOST_CHARACTERS", 1000)
    assert uneven.export(tmp_path / "a.jsonl", text=True) == uneven.export(tmp_path / "a.parquet", text=True) == 116
    rows = read_jsonl(tmp_path / "a.jsonl")
    expected = [(page.id, page.topic, page.kept["owner"], uneven.text(page.id)) for page in uneven.pages]
    assert [(row["id"], row["topic"], row["owner"], row["text"]) for row in rows] == expected
    assert polars.read_parquet(tmp_path / "a.parquet").to_dicts() == rows
    assert pandas.read_parquet(tmp_path / "a.parquet")["text"].tolist() == [row["text"] for row in rows]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--topic", 2, "--topic", 3], {2: 30, 3: 6}),
        (["--without-topic", "0.1", "--without-topic", 3], {0: 40, 2: 30}),
        (["--topic", 3, "--no-copies"], {3: 4}),
        (["--sample", 12], {0: 4, 2: 4, 3: 4}),
        (["--sample", 45, "--no-copies"], {0: 21, 2: 20, 3: 4}),
        (["--sample", 30, "--topic", "0.0", "--topic", "0.1", "--topic", 2], {0: 20, 2: 10}),
        (["--sample", 1000], {0: 80, 2: 30, 3: 6}),
    ],
)
def test_options_choose_the_pages(cli, uneven, tmp_path, options, expected):
    uneven.save("out")
    assert f"{sum(expected.values())} pages" in cli("export", "out", "a.jsonl", "--text", *options)[1]
    rows = read_jsonl(tmp_path / "a.jsonl")
    assert Counter(row["topic"] for row in rows) == expected and len({row["id"] for row in rows}) == len(rows)


def test_a_sample_is_spread_over_its_topic_and_the_same_for_one_seed(uneven, tmp_path):
    def sample(seed):
        uneven.export(tmp_path / "a.jsonl", topic=0, sample=10, seed=seed, overwrite=True)
        return [row["id"] for row in read_jsonl(tmp_path / "a.jsonl")]

    assert sample(1) == sample(1) != sample(2)
    assert all(sum(id.startswith("goats") for id in sample(seed)) == 5 for seed in range(5))


@given(st.lists(st.integers(0, 30), min_size=1, max_size=8), st.integers(1, 200))
def test_shares_are_as_equal_as_the_sizes_allow(sizes, total):
    sizes = np.array(sizes)
    shares = equal_shares(sizes, total)
    assert shares.sum() == min(total, sizes.sum()) and (shares <= sizes).all()
    assert (shares[shares < sizes] >= shares.max() - 1).all()


def test_a_copy_whose_original_is_left_out_stands_for_it(tmp_path):
    rows = subject_rows(5)
    atlas = antmap.cluster([*rows, rows[0] | {"id": "goats/copy"}], topics=3)
    atlas.move("goats/copy", new="Mine")
    assert atlas.export(tmp_path / "a.jsonl", topic="Mine", no_copies=True) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["a.xlsx", "--text"],
        ["a.svg", "--sample", 3],
        ["a.jsonl", "--colour-by", "site"],
        ["a.jsonl", "--topic", 7],
        ["a.jsonl", "--topic", 2, "--without-topic", 2],
        ["a.parquet", "--text"],
    ],
)
def test_a_wrong_export_gets_one_line_and_no_file(cli, tmp_path, arguments):
    antmap.cluster(subject_rows(5), topics=3, text=False).save("out")
    status, _, errors = cli("export", "out", *arguments)
    assert (status, errors.count("\n")) == (2, 1) and not list(tmp_path.glob("a.*"))


def test_a_kept_column_named_text_keeps_its_name(tmp_path):
    rows = [{"body": row["text"], "text": "mine"} for row in subject_rows(3)]
    antmap.cluster(rows, columns=antmap.Columns(text="body", keep="text")).export(tmp_path / "a.jsonl", text=True)
    assert {key: read_jsonl(tmp_path / "a.jsonl")[0][key] for key in ("text", "antmap_text")} == {
        "text": "mine",
        "antmap_text": rows[0]["body"],
    }
