import json
import random
import shutil
from collections import Counter

import numpy as np
import pytest
from scipy import ndimage

import antmap
from samples import SUBJECTS, groups, sentence, subject_rows, write_files, write_jsonl
from test_editing import assert_whole
from test_output import contents
from test_store import ATLASES

CAMELS = "camel dune desert caravan hump oasis sand bedouin"


def by_id(atlas):
    return {page.id: page for page in atlas.pages}


def spots(atlas):
    return {page.id: (page.topic, page.subtopic, page.x, page.y) for page in atlas.pages}


def camel_rows(count, seed=0, prefix="camels"):
    """They are near enough to goats to be put with them."""
    draw = random.Random(seed)
    words = CAMELS.split()
    return [
        {"id": f"{prefix}/{n}", "text": f"{sentence('goats', draw, 30)} {' '.join(draw.choices(words, k=10))}"}
        for n in range(count)
    ]


def topic_of(atlas, subject):
    return Counter(page.topic for page in atlas.pages if page.id.startswith(subject)).most_common(1)[0][0]


@pytest.fixture
def with_camels():
    atlas = antmap.cluster(subject_rows(60) + camel_rows(12), topics=3, source="farm")
    assert topic_of(atlas, "camels") == topic_of(atlas, "goats")
    return atlas


@pytest.fixture
def two_in_one():
    """Topic 0 has two subjects, which are its subtopics."""
    atlas = antmap.cluster(subject_rows(25, SUBJECTS), topics=5)
    atlas.merge(0, 1)
    return atlas


def pieces(pages):
    grid = np.zeros((200, 200), bool)
    grid[[page.y for page in pages], [page.x for page in pages]] = True
    return ndimage.label(grid, np.ones((3, 3)))[1]


def test_a_moved_page_joins_its_topic_on_the_map_and_no_other_page_changes(atlas):
    before = spots(atlas)
    stars = topic_of(atlas, "stars")
    names = [topic.name for topic in atlas.topics]
    done = atlas.move(["goats/1", "bread/2"], to=stars)
    assert sorted(done.moved) == ["bread/2", "goats/1"] and done.topic == atlas.topics[stars] and done.topic.pages == 22
    assert {id for id, spot in spots(atlas).items() if spot != before[id]} == set(done.moved)
    assert pieces([page for page in atlas.pages if page.topic == stars]) == 1
    page = by_id(atlas)["goats/1"]
    assert page.is_pinned and page.confidence == 1 and not page.flags
    assert [topic.name for topic in atlas.topics] == names
    assert_whole(atlas)


def test_a_name_goes_when_no_page_is_left_that_it_is_true_of(two_in_one):
    atlas = two_in_one
    atlas.rename(2, "Mine")
    atlas.move([page.id for page in atlas.pages if page.topic == 3][:20], to="mine")
    atlas.move([page.id for page in atlas.pages if page.topic == 4][:5], to=3)
    name = atlas.topics[2].name
    subject = next(page.id for page in atlas.pages if page.topic == 3 and not page.is_pinned).split("/")[0]
    atlas.move([page.id for page in atlas.pages if page.topic == 3 and page.id.startswith(subject)], to=2)
    assert atlas.topics[1].name == "Mine" and atlas.topics[2].name != name
    assert set(atlas.topics[2].keywords).isdisjoint(SUBJECTS[subject].split())


@pytest.mark.parametrize("target", ["stars", "new"])
def test_the_atlas_learns_from_a_move_and_moves_no_page_unasked(with_camels, target, tmp_path):
    atlas = with_camels
    goats = topic_of(atlas, "goats")
    where = {"new": "Camels"} if target == "new" else {"to": topic_of(atlas, "stars")}
    done = atlas.move([f"camels/{n}" for n in range(4)], **where)
    assert len(done.followers) >= 6 and all(id.startswith("camels") for id in done.followers)
    assert {by_id(atlas)[id].topic for id in done.followers} == {goats}

    atlas.save(tmp_path)
    atlas = antmap.load(tmp_path)
    new = camel_rows(6, 1, "later") + subject_rows(6, ["goats"], 1)
    predicted = [one.topic for one in atlas.predict(new, source="later")]
    assert predicted == [done.topic.topic] * 6 + [goats] * 6
    assert atlas.add(new, source="later").labels == predicted


def test_followers_move_when_asked(with_camels):
    done = with_camels.move([f"camels/{n}" for n in range(4)], new="Camels", with_followers=True)
    assert done.topic.pages == len(done.moved) >= 10 and len(with_camels.history()) == 1


def test_a_copy_stays_and_is_named_as_a_follower():
    rows = subject_rows(10)
    atlas = antmap.cluster([*rows, rows[0] | {"id": "goats/copy"}], topics=3)
    for one, other in ("goats/copy", "goats/0"), ("goats/0", "goats/copy"):
        done = atlas.move(one, new="Alone")
        assert done.followers[0] == other and done.topic.pages == 1 and done.topic.typical_pages == [one]
        assert by_id(atlas)["goats/copy"].duplicate_of == "goats/0"
        atlas.undo()


@pytest.mark.parametrize("topics", [None, 3, 4])
def test_corrections_last_through_add_and_regroup(with_camels, topics):
    atlas = with_camels
    atlas.rename(topic_of(atlas, "stars"), "Sky")
    atlas.move(["goats/1", "bread/2"], to="Sky")
    atlas.move(["bread/3", "stars/4"], new="Odd ones")
    rows = subject_rows(60, seed=1) + subject_rows(15, ["music"])  # every page has a new text
    atlas.add(rows, source="farm")
    for _ in range(2):
        names = {id: page.topic_name for id, page in by_id(atlas).items() if page.is_pinned}
        assert names == {"goats/1": "Sky", "bread/2": "Sky", "bread/3": "Odd ones", "stars/4": "Odd ones"}
        assert by_id(atlas)["stars/9"].topic_name == "Sky"
        atlas.regroup(topics)
        assert topics in (None, len(atlas.topics))
        assert_whole(atlas)


def test_regroup_says_how_many_topics_the_user_has_made(atlas):
    atlas.move("goats/1", new="One")
    atlas.move("goats/2", new="Two")
    with pytest.raises(antmap.UsageError, match="3 or more"):
        atlas.regroup(2)


def test_the_papers_method_keeps_corrections_too():
    atlas = antmap.cluster(subject_rows(8), topics=3, method="paper", paper=antmap.PaperSettings(steps=200))
    atlas.move(["goats/1", "stars/1"], new="Mine")
    atlas.regroup(3)
    assert {"goats/1", "stars/1"} <= {page.id for page in atlas.pages if page.topic_name == "Mine"}
    assert len(atlas.topics) == 3


def test_the_parts_of_a_split_topic_share_out_its_cells():
    atlas = antmap.cluster(subject_rows(25, SUBJECTS), topics=2)
    large = atlas.topics[0]
    atlas.rename(0, "Mine")
    before = by_id(atlas)
    parts = atlas.split(0)
    assert [part.topic for part in parts] == [0, *range(2, large.pages // 25 + 1)] and parts[0].name == "Mine"
    for part in parts:
        pages = [page for page in atlas.pages if page.topic == part.topic]
        assert len(groups(pages)[0]) == 1 and pieces(pages) == 1 and part.keywords
    assert {(page.x, page.y) for page in atlas.pages} == {(page.x, page.y) for page in before.values()}
    assert all(spots(atlas)[id] == (1, page.subtopic, page.x, page.y) for id, page in before.items() if page.topic == 1)
    assert len({topic.colour for topic in atlas.topics}) == len(atlas.topics)
    assert [one.topic for one in atlas.predict(subject_rows(1, SUBJECTS, 1))] == [topic_of(atlas, s) for s in SUBJECTS]


def test_splitting_takes_back_a_merge_and_keeps_its_names(two_in_one):
    atlas = two_in_one
    atlas.rename("0.1", "Mine")
    mine = {page.id for page in atlas.pages if page.subtopic_name == "Mine"}
    before = {page.id: (page.x, page.y) for page in atlas.pages}
    assert [part.pages for part in atlas.split(0)] == [25, 25]
    assert {page.id for page in atlas.pages if page.topic_name == "Mine"} == mine
    assert {page.id: (page.x, page.y) for page in atlas.pages} == before


def test_subtopics_are_split_and_merged(two_in_one):
    atlas = two_in_one
    assert [part.number for part in atlas.split("0.1", 3)] == ["0.1", "0.2", "0.3"]
    atlas.rename("0.3", "Mine")
    before = {page.id: (page.x, page.y) for page in atlas.pages}
    merged = atlas.merge("0.3", "0.1", "0.2")
    assert (merged.number, merged.name, merged.pages) == ("0.1", "Mine", 25)
    assert {page.id: (page.x, page.y) for page in atlas.pages} == before
    assert atlas.merge("0.1", 3).pages == 50
    assert {page.topic for page in atlas.pages if page.subtopic_name == "Mine"} == {3}
    assert not any(page.is_pinned for page in atlas.pages)
    assert_whole(atlas)


@pytest.mark.parametrize("kind", ["ids", "rows", "folder", "urls"])
def test_a_removed_page_does_not_come_back_with_its_source(cli, tmp_path, kind):
    def write(rows):
        if kind == "folder":
            return write_files(tmp_path / "site", {f"{row['id']}.txt": row["text"] for row in rows})
        keep = {"ids": lambda row: row, "rows": lambda row: {"text": row["text"]}}
        spell = keep.get(kind, lambda row: {"url": f"https://example.org/{row['id']}", "text": row["text"]})
        return write_jsonl(tmp_path / "rows.jsonl", list(map(spell, rows)))

    rows = subject_rows(10)
    rows[4]["text"] += " zorblax"
    source = write(rows)
    cli("cluster", source, "-o", "out", "--topics", 3)
    atlas = antmap.load("out")
    [id] = [page.id for page in atlas.pages if "zorblax" in atlas.text(page.id)]
    del atlas
    assert cli("remove", "out", id)[1] == "Removed 1 page. The atlas has 29.\n"
    assert not any(b"zorblax" in path.read_bytes() for path in tmp_path.glob("out/[!.]*"))
    if kind != "rows":
        rows[4]["text"] = "a new text about a comet"
    write([*subject_rows(1, ["music"]), *rows])
    output = cli("add", "out", source, "--prune")[1]
    assert "1 added, 0 updated, 0 removed" in output and "you had removed" in output
    assert "1 added" in cli("add", "out", source, "--restore")[1]
    assert "0 added, 0 updated, 0 removed, 31 unchanged" in cli("add", "out", source)[1]


def test_a_topic_is_removed_whole_and_its_number_is_not_used_again(atlas):
    atlas.rename(2, "Mine")
    ids = [page.id for page in atlas.pages if page.topic == 2]
    assert atlas.remove(topic="Mine") == ids and atlas.labels.count(-1) == 20
    assert {one.topic for one in atlas.predict(subject_rows(2, seed=1))} == {0, 1}
    assert atlas.move(atlas.pages[0].id, new="Next").topic.topic == 3


WRONG_CALLS = [
    ["move", "goats/1", "nowhere", "--to", 1],
    ["move", "goats/1", "--to", 9],
    ["move", "goats/1", "--to", "No such name"],
    ["move", "goats/1"],
    ["move", "goats/1", "--to", 1, "--new", "Both"],
    ["move", "goats/1", "--new", " "],
    ["move", "goats/1", "--new", "MINE"],
    ["split", 9],
    ["split", 1, "--into", 1],
    ["split", 1, "--into", 21],
    ["merge", 1, 1],
    ["remove"],
    ["remove", "goats/1", "nowhere"],
    ["remove", "--topic", "1.4"],
    ["remove", "--topic", 0, "--topic", 1, "--topic", 2],
]


def test_a_wrong_call_gets_one_line_and_changes_nothing(cli, atlas, tmp_path):
    atlas.rename(0, "Mine")
    atlas.save("out")
    before = contents(tmp_path / "out")
    for command, *arguments in WRONG_CALLS:
        status, output, errors = cli(command, "out", *arguments)
        assert (status, output, errors.count("\n")) == (2, "", 1), arguments
        assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("start", ["new", "format-1"])
def test_each_correction_is_listed_and_taken_back(cli, atlas, tmp_path, start):
    if start == "new":
        atlas.save("out")
    else:
        (tmp_path / "out").mkdir()
        shutil.copy(ATLASES / "grown-format-1.sqlite", tmp_path / "out/atlas.sqlite")
    one, other, *_ = (page.id for page in antmap.load("out").pages)
    edits = [["move", one, "--new", "Odd"], ["split", 0, "--into", 2], ["remove", other], ["move", one, "--to", 0]]
    states = []
    for command, *arguments in edits:
        states.append(antmap.load("out").pages)
        assert cli(command, "out", *arguments)[0] == 0
    assert "Nothing changed" in cli("move", "out", one, "--to", 0)[1]
    changes = json.loads(cli("history", "out", "--json")[1])[-len(edits) :]
    assert [change["command"] for change in changes] == [edit[0] for edit in edits]
    while states:
        assert cli("undo", "out")[0] == 0 and antmap.load("out").pages == states.pop()


@pytest.mark.filterwarnings("ignore::antmap.AntmapWarning")
@pytest.mark.parametrize("seed", range(10))
def test_no_run_of_corrections_loses_a_page_or_parts_those_placed_together(seed, tmp_path):
    draw = random.Random(seed)
    rows = subject_rows(draw.choice([4, 45]), seed=seed)
    rows += [row | {"id": f"{row['id']}-copy"} for row in draw.sample(rows, 5)]
    atlas = antmap.cluster(rows, source="farm")
    ids = {row["id"] for row in rows}
    for step in range(14):
        before = by_id(atlas)
        some = draw.sample(sorted(ids), draw.choice([1, 2, len(ids) // 3 + 1]))
        one, other = (draw.choice(atlas.topics + atlas.subtopics).number for _ in range(2))
        edit = draw.choice(["move", "new", "split", "merge", "remove", "rename", "add", "regroup"])
        try:
            match edit:
                case "move" | "new":
                    atlas.move(some, **({"to": one} if edit == "move" else {"new": f"New {step}"}))
                    assert {id for id, page in by_id(atlas).items() if page.topic != before[id].topic} <= set(some)
                case "split":
                    atlas.split(one, draw.choice([None, 2, 3]))
                case "merge":
                    atlas.merge(one, other)
                case "remove":
                    ids -= set(atlas.remove(some[: len(ids) - 4]))
                case "rename":
                    atlas.rename(one, f"Name {step}")
                case "add":
                    atlas.add([row | {"text": f"{row['text']} step{step}"} for row in rows], source="farm")
                case "regroup":
                    atlas.regroup()
        except antmap.UsageError:
            assert by_id(atlas) == before
        if edit in ("add", "regroup"):
            pairs = {(before[id].topic, page.topic) for id, page in by_id(atlas).items() if before[id].is_pinned}
            assert len(pairs) == len(dict(pairs))
        assert set(by_id(atlas)) == ids and all(topic.name for topic in atlas.topics + atlas.subtopics)
        assert_whole(atlas)
        if draw.random() < 0.3:
            atlas.save(tmp_path)
            atlas = antmap.load(tmp_path)
