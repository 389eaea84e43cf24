import json

import pytest

import antmap
from samples import SUBJECTS, subject_rows, write_jsonl
from test_editing import assert_whole
from test_output import contents

ROWS = subject_rows(20, ("goats", "stars", "bread", "ships"))
SCHEME = "name,description,examples\nSky,,stars/0; stars/1\nBaking,flour and ovens,\nKnitting,,\nGoats,,\n"
EXPECTED = {"stars": (0, "Sky"), "bread": (1, "Baking"), "goats": (3, "Goats")}


def filed(atlas):
    """The topic of each subject, which must be whole."""
    pairs = {(page.id.split("/")[0], (page.topic, page.topic_name)) for page in atlas.pages if not page.is_pinned}
    assert len(pairs) == len(dict(pairs))
    return dict(pairs)


@pytest.fixture
def scheme(tmp_path):
    path = tmp_path / "scheme.csv"
    path.write_text(SCHEME, "utf-8")
    return path


def test_categories_keep_their_order_and_show_what_they_miss_and_what_is_missing(cli, scheme, tmp_path):
    output = cli("cluster", write_jsonl(tmp_path / "a.jsonl", ROWS), "-o", "out", "--categories", scheme)[1]
    atlas = antmap.load("out")
    found = filed(atlas)
    assert found.pop("ships")[0] == 4 and found == EXPECTED
    assert [(gap.topic, gap.name) for gap in atlas.gaps] == [(2, "Knitting")]
    assert "no page fits 2 (Knitting)" in output and "no page fits 2 (Knitting)" in cli("show", "out")[1]
    assert atlas.topics[1].description == "flour and ovens"
    assert {page.id for page in atlas.pages if page.is_pinned} == {"stars/0", "stars/1"}
    assert_whole(atlas)


@pytest.mark.parametrize(
    "categories",
    [
        ["Stars", antmap.Category("Other", examples=["bread/3"])],
        [{"name": "Stars"}, {"name": "Other", "examples": "bread/3;bread/4"}],
        {"Stars": "telescopes and planets", "Other": ["bread/3"]},
    ],
)
def test_categories_from_python(categories):
    found = filed(antmap.cluster(ROWS, categories=categories))
    assert (found["stars"], found["bread"]) == ((0, "Stars"), (1, "Other"))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", 'Name;Examples\r\nStars;"stars/0; stars/1"\r\nCrème bread;\r\n;\r\n'.encode("cp1252")),
        ("a.csv", "name\nStars\nCrème bread\n".encode("utf-8-sig")),
        ("a.txt", "Category\tNotes\nStars\tx\nCrème bread\t\n".encode("utf-16")),
        ("a.txt", "Stars\r\n\r\nCrème bread".encode()),
    ],
)
def test_files_as_people_save_them(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    atlas = antmap.cluster(ROWS, categories=tmp_path / name)
    assert [topic.name for topic in atlas.topics[:2]] == ["Stars", "Crème bread"]


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        ("title,colour\nSky,blue\n", [], "no column 'name'"),
        ("name\n", [], "scheme.csv"),
        ("name\nSky\nsky\n", [], "two categories"),
        ("name,examples\n,stars/1\n", [], "has no name"),
        ("name,examples\nSky,stars/99\n", [], "'stars/99'"),
        ("name,examples\nSky,stars/1\nSea,stars/1\n", [], "both 'Sky' and 'Sea'"),
        (SCHEME, ["--topics", 2], "4 categories"),
    ],
)
def test_a_wrong_scheme_gets_one_line_and_changes_nothing(cli, atlas, scheme, tmp_path, text, options, complaint):
    atlas.save("out")
    before = contents(tmp_path / "out")
    scheme.write_text(text, "utf-8")
    status, _, errors = cli("regroup", "out", "--categories", scheme, *options)
    assert (status, errors.count("\n")) == (2, 1) and complaint in errors
    assert contents(tmp_path / "out") == before


def test_an_example_that_was_skipped_is_named():
    with pytest.warns(antmap.AntmapWarning, match="'blank' of 'Sky' was skipped"):
        antmap.cluster([*ROWS, {"id": "blank", "text": ""}], categories={"Sky": ["stars/1", "blank"]})


@pytest.mark.parametrize("topics", [2, 3, 4, 7])
def test_a_number_of_topics_counts_the_categories(topics):
    atlas = antmap.cluster(ROWS, categories=["Stars", "Bread"], topics=topics)
    assert len(atlas.topics) == topics and [topic.name for topic in atlas.topics[:2]] == ["Stars", "Bread"]


def test_where_no_category_fits_all_topics_are_further_ones():
    atlas = antmap.cluster(ROWS, categories=["Knitting", "Chess"])
    assert len(atlas.gaps) == 2 and [topic.topic for topic in atlas.topics] == [2, 3, 4, 5]


def test_examples_decide_even_against_the_text():
    rows = [*ROWS, ROWS[0] | {"id": "goats/copy"}]
    atlas = antmap.cluster(rows, categories={"Stars": ["stars/1", "stars/2", "goats/0"], "Goats": ["goats/copy"]})
    topics = {page.id: page.topic for page in atlas.pages}
    assert [topics[id] for id in ("goats/0", "goats/copy", "goats/5", "stars/5")] == [0, 1, 1, 0]


def test_regroup_takes_categories_and_keeps_them_until_they_are_let_go(cli, scheme):
    antmap.cluster(ROWS, topics=2, source="farm").save("out")
    assert "no page fits 2" in cli("regroup", "out", "--categories", scheme)[1]
    with antmap.editing("out") as atlas:
        atlas.rename(2, "Violins")
        atlas.move("bread/7", to="Sky")
        atlas.add(subject_rows(20, ["music"]), source="more")
        atlas.regroup()
    assert filed(atlas).items() >= (EXPECTED | {"music": (2, "Violins")}).items() and not atlas.gaps
    assert next(page.topic for page in atlas.pages if page.id == "bread/7") == 0

    assert cli("regroup", "out", "--no-categories", "--topics", len(SUBJECTS))[::2] == (0, "")
    assert not any(topic["is_category"] for topic in json.loads(cli("show", "out", "--json")[1]))


def test_a_gap_is_filled_by_a_move_and_opens_when_its_last_page_leaves(scheme):
    atlas = antmap.cluster(ROWS, categories=scheme)
    assert atlas.move("ships/1", to="knitting").topic.topic == 2 and not atlas.gaps
    with pytest.warns(antmap.AntmapWarning, match="now a gap"):
        atlas.move("ships/1", to=4)
    assert atlas.remove(topic="Knitting") == [] and not atlas.gaps


def test_a_gap_is_filled_from_a_spreadsheet(scheme, tmp_path):
    atlas = antmap.cluster(ROWS, categories=scheme)
    (tmp_path / "edits.csv").write_text("id,topic\nships/1,Knitting\nships/2,2\n", "utf-8")
    atlas.apply(tmp_path / "edits.csv")
    assert (atlas.topics[2].name, atlas.topics[2].pages, atlas.gaps) == ("Knitting", 2, [])


def test_an_encoder_fits_a_name_to_pages_that_never_say_it(tiny_model):
    rows = [{"id": f"{stem}/{n}", "text": f"{stem}{n} {stem}{n + 1}"} for stem in ("cat", "car") for n in range(20)]
    atlas = antmap.cluster(rows, categories=["car39", "cat39"], model=tiny_model)
    assert filed(atlas) == {"car": (0, "car39"), "cat": (1, "cat39")}
