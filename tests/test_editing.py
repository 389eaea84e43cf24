import json
import random
import subprocess
import sys
import time

import numpy as np
import pytest

import antmap
from samples import html, made_up_subjects, read_csv, record, response, sentence, subject_rows, write_files
from test_output import snapshot

COMMAND = [sys.executable, "-m", "antmap"]


def places(atlas):
    return {page.id: (page.topic, page.topic_name, page.subtopic, page.x, page.y) for page in atlas.pages}


def assert_whole(atlas):
    assert len({(page.x, page.y) for page in atlas.pages}) == len(places(atlas)) == sum(t.pages for t in atlas.topics)
    assert all(set(page.similar) <= places(atlas).keys() for page in atlas.pages)


def test_search(cli, atlas):
    atlas.save("out")
    hits = json.loads(cli("search", "out", "Telescopes", "--json", "--limit", 30)[1])
    assert list(hits[0]) == ["rank", "score", "id", "title", "topic"]
    assert [hit["rank"] for hit in hits] == list(range(1, 21))  # with the pages on stars that lack the word
    assert all(hit["id"].startswith("stars") for hit in hits)
    alike = [hit.id for hit in atlas.search(like="bread/3")]
    assert len(alike) == 10 and "bread/3" not in alike and all(id.startswith("bread") for id in alike)
    assert atlas.search("zyzzyva") == []
    assert cli("search", "out")[0] == cli("search", "out", "--like", "none")[0] == 2


def test_new_pages_join_their_like_and_old_ones_stay():
    rows = made_up_subjects(3, 200)
    atlas = antmap.cluster(rows[:150], topics=3)
    before = places(atlas)
    growth = atlas.add(rows[150:])
    assert (len(growth.added), growth.new_topics) == (450, [])
    assert before.items() <= places(atlas).items()
    assert atlas.labels == atlas.labels[:3] * 200 and growth.labels == atlas.labels[150:]
    assert all(page.subtopic is not None and page.words for page in atlas.pages)
    assert_whole(atlas)


def test_enough_strangers_form_a_topic_and_a_few_are_flagged(atlas):
    few = atlas.add(subject_rows(2, ["ships"]))
    assert (few.new_topics, sorted(few.off_topic)) == ([], ["ships/0", "ships/1"])
    [topic] = atlas.add(subject_rows(20, ["music"])).new_topics
    assert (topic.topic, topic.pages) == (3, 20)
    assert [hit.topic for hit in atlas.search(topic.keywords[0])] == [3] * 10
    assert [hit.topic for hit in atlas.search(like="music/0")] == [3] * 10
    assert_whole(atlas)


def write_site(folder, subject, names, seed=0):
    draw = random.Random(f"{subject}{seed}")
    return write_files(folder, {f"{name}.txt": sentence(subject, draw) for name in names})


def test_what_replaces_what(cli, tmp_path):
    write_site(tmp_path / "a/site", "goats", ["index", *"bcdefgh"])
    write_site(tmp_path / "b/site", "stars", ["index"])
    cli("cluster", "a/site", "-o", "out")
    assert "1 added, 0 updated, 0 removed" in cli("add", "out", "b/site")[1]
    files = snapshot(tmp_path / "out")
    assert "0 added, 0 updated, 0 removed, 9 unchanged" in cli("add", "out", "a/site", "b/site")[1]
    assert snapshot(tmp_path / "out") == files

    write_site(tmp_path / "a/site", "goats", ["index"], seed=1)
    (tmp_path / "a/site/b.txt").unlink()
    assert "0 added, 1 updated, 0 removed" in cli("add", "out", "a/site")[1]
    assert "1 removed" in cli("add", "out", "a/site", "--prune")[1]
    atlas = antmap.load("out")
    assert sorted(places(atlas)) == [*(f"{name}.txt" for name in "cdefgh"), "index.txt", "site (2)/index.txt"]
    assert_whole(atlas)


def test_the_same_url_replaces_from_any_source_but_not_with_an_older_capture(tmp_path):
    def crawl(year):
        data = record("https://farm.example/", response(html(f"Goats {year}")), date=f"{year}-01-01T00:00:00Z")
        return antmap.read(write_files(tmp_path, {f"{year}.warc": data}) / f"{year}.warc")

    atlas = antmap.cluster(crawl(2022))
    assert atlas.add(crawl(2023)).updated == atlas.add(crawl(2021)).older == ["https://farm.example/"]
    assert [page.title for page in atlas.pages] == ["Goats 2023"]


def test_rows_of_python_are_one_source_only_under_one_name():
    atlas = antmap.cluster(["goat milk", "star dust"], source="feed")
    assert atlas.add(["rye bread"]).added == ["python/1"]
    growth = atlas.add(["goat cheese", "goat milk"], source="feed", prune=True)
    assert (growth.added, growth.unchanged, growth.removed) == (["3"], 1, ["2"])


def test_new_pages_lose_the_templates_that_were_learned():
    menu = "\n".join(f"Visit our shop number {word} today" for word in "one two three four five".split())
    atlas = antmap.cluster([row["text"] + "\n" + menu for row in subject_rows(10)])
    atlas.add([sentence("goats", random.Random(1)) + "\n" + menu])
    assert atlas.pages[-1].word_count == 40


def test_where_an_atlas_cannot_grow_it_says_why():
    texts = ["goat milk", "star dust", "rye bread"]
    with pytest.raises(antmap.AntmapError, match="paper's method cannot grow"):
        antmap.cluster(texts, method="paper").add(["hen"])
    atlas = antmap.cluster(texts, vectors=np.eye(3))
    with pytest.raises(antmap.AntmapError, match="your own vectors"):
        atlas.add(["hen"])
    assert atlas.add(["hen"], vectors=[[1, 0, 0]]).added == ["python (2)/1"]


def test_a_changed_stemmer_is_said(atlas):
    atlas.state.rules.versions["stemmer"] = "0.1"
    with pytest.warns(antmap.AntmapWarning, match="stemmer 0.1 is now"):
        atlas.add(["goat milk"])


def test_a_name_survives_add_and_regroup_for_as_long_as_its_topic():
    atlas = antmap.cluster(subject_rows(20, ["goats", "stars", "bread", "ships"]), topics=4)
    atlas.rename(atlas.labels[0], "Dairy")
    atlas.add(subject_rows(2, seed=1))
    atlas.regroup(5)
    assert len(atlas.topics) == 5 and "Dairy" in [topic.name for topic in atlas.topics]
    with pytest.warns(antmap.AntmapWarning, match="'Dairy' has no heir"):
        atlas.regroup(40)
    assert_whole(atlas)


@pytest.mark.parametrize("method", ["colony", "paper"])
def test_regroup_needs_no_source(cli, farm, method):
    cli("cluster", farm, "--topics", 2, "--method", method)
    farm.unlink()
    assert cli("regroup", "antmap-out", "--topics", 3)[0] == 0
    assert len(antmap.load("antmap-out").topics) == 3


def test_merge_changes_no_other_number_and_no_cell(cli, atlas, tmp_path):
    atlas.save("out")
    assert cli("merge", "out", 1, 0)[0] == 0
    merged = antmap.load("out")
    assert [(topic.topic, topic.pages) for topic in merged.topics] == [(0, 40), (2, 20)]
    assert [part.name for part in merged.subtopics] == [topic.name for topic in atlas.topics[:2]]
    assert [(page.x, page.y) for page in merged.pages] == [(page.x, page.y) for page in atlas.pages]
    assert merged.add(subject_rows(20, ["music"])).new_topics[0].topic == 3
    merged.save("out")
    assert {row["topic"] for row in read_csv(tmp_path / "out/pages.csv")} == {"0", "2", "3"}
    assert cli("merge", "out", 0, 0)[0] == cli("merge", "out", 0, 1)[0] == 2


def test_edits_are_not_lost_to_a_new_run_or_a_stale_copy(cli, farm):
    cli("cluster", farm, "-o", "out")
    stale = antmap.load("out")
    cli("rename", "out", 0, "Mine")
    status, _, errors = cli("cluster", farm, "-o", "out")
    assert status == 1 and "renamed to Mine" in errors
    stale.rename(1, "Theirs")
    with pytest.raises(antmap.AntmapError, match="would be lost"):
        stale.save("out")
    assert cli("cluster", farm, "-o", "out", "--overwrite")[0] == 0


def test_writers_at_once_lose_nothing(atlas, tmp_path):
    atlas.save(tmp_path)
    writers = [
        subprocess.Popen([*COMMAND, "rename", tmp_path, str(n), f"Name {n}"], stdout=subprocess.DEVNULL)
        for n in range(3)
    ]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert [topic.name for topic in antmap.load(tmp_path).topics] == ["Name 0", "Name 1", "Name 2"]


def test_a_kill_in_mid_write_leaves_a_whole_atlas_and_the_next_write_mends_the_rest(cli, atlas, tmp_path):
    atlas.save("out")
    for delay in 0, 0.02, 0.05, 0.08:
        with subprocess.Popen([*COMMAND, "rename", "out", "0", f"After {delay}"], stdout=subprocess.DEVNULL) as writer:
            while not (tmp_path / "out/.antmap-new").exists() and writer.poll() is None:
                time.sleep(0.001)
            time.sleep(delay)
            writer.kill()
        assert_whole(antmap.load("out"))
        assert cli("rename", "out", 1, "Mended")[2] == ""
        assert len(snapshot(tmp_path / "out")) == 6
        assert read_csv(tmp_path / "out/topics.csv")[0]["name"] == antmap.load("out").topics[0].name


@pytest.mark.parametrize("room", [1000, 60_000, 150_000])
def test_a_full_disk_leaves_the_old_output(atlas, tmp_path, room):
    resource = pytest.importorskip("resource")
    atlas.save(tmp_path)
    before = snapshot(tmp_path)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
    done = subprocess.run([*COMMAND, "rename", tmp_path, "0", "New"], capture_output=True, text=True, preexec_fn=limit)
    assert done.returncode == 1 and done.stderr.startswith("error: cannot write")
    assert snapshot(tmp_path) == before


def test_frames():
    atlas = antmap.cluster([row | {"owner": "a"} for row in subject_rows(5)], columns=antmap.Columns(keep="owner"))
    for frame in atlas.pages.to_pandas(), atlas.pages.to_polars():
        assert (list(frame["topic"]), set(frame["owner"])) == (atlas.labels, {"a"})
    assert list(atlas.topics.to_polars()["name"]) == list(atlas.topics.to_pandas()["name"])


@pytest.mark.parametrize("seed", range(12))
def test_any_run_of_changes_leaves_the_atlas_whole(seed):
    draw, texts = random.Random(seed), [row["text"] for row in made_up_subjects(4, 60)]

    def site(pages):
        return [{"id": id, **page} for id, page in pages.items()]

    pages = {f"p{i}": {"text": text} for i, text in enumerate(texts[: draw.choice([3, 20, 160])])}
    atlas = antmap.cluster(site(pages), topics=2, source="site")
    for step in range(5):
        before, earlier = places(atlas), pages
        share = draw.choice([0.1, 0.5, 1])
        pages = {id: page for id, page in pages.items() if draw.random() > share / 2 or id == "p0"}
        for id in draw.sample(sorted(pages.keys() - {"p0"}), int(share * (len(pages) - 1))):
            pages[id] = draw.choice([{"text": draw.choice(texts)}, pages["p0"], pages[id] | {"links": [f"/{step}"]}])
        pages |= {f"n{step}-{i}": {"text": draw.choice(texts)} for i in range(draw.choice([0, 1, 40]))}
        atlas.add(site(pages), prune=True, source="site")
        assert_whole(atlas)
        now = places(atlas)
        assert now.keys() == pages.keys()
        unchanged = [id for id, page in pages.items() if earlier.get(id) == page]
        assert all((now[id][0], now[id][2:]) == (before[id][0], before[id][2:]) for id in unchanged)
        parents = {part.topic for part in atlas.subtopics}
        assert all((page.subtopic is not None) == (page.topic in parents) for page in atlas.pages)
