import dataclasses
import json
import pickle
import random

import numpy as np
import pytest

import antmap
from samples import PROSE, html, made_up_subjects, sentence, subject_rows, write_files, write_jsonl
from test_output import snapshot

GERMAN = "Die Ziegen sind in dem Stall, und sie werden gemolken, wenn der Bauer von dem Markt wieder da ist. " * 2
FOOTER = "<p>Copyright by the farm, which keeps all of its rights to these pages.</p>"


def result(page):
    return page.topic, page.subtopic, page.confidence, page.flags


def texts():
    rows = made_up_subjects(3, 60, own_share=0.15)
    odd = [PROSE, GERMAN, "short text", rows[0]["text"], rows[1]["text"] + " more", "山羊和绵羊在牧场的草地上"]
    return rows[:150], [*rows[150:], *({"id": f"odd{n}", "text": text} for n, text in enumerate(odd))]


def titles():
    rows = [row | {"text": " ".join(row["text"].split()[:12])} for row in made_up_subjects(3, 60, own_share=0.6)]
    return rows[:150], rows[150:]


def site_pages():
    rows = [
        {"id": row["id"], "url": f"https://farm.example/{row['id']}", "html": html("", f"<p>{row['text']}{FOOTER}")}
        for row in made_up_subjects(3, 40)
    ]
    rows[-1]["url"] = "https://farm.example/s0/astray"
    for row in rows[-12:]:  # a block that only the batch repeats
        row["html"] = row["html"].replace("</body>", "<p>Read our new letter, which comes out every week.</p></body>")
    return rows[:-12], rows[-12:]


@pytest.mark.parametrize(
    ("pile", "flags"),
    [(texts, {"thin", "off-topic", "duplicate", "near-duplicate"}), (titles, set()), (site_pages, {"misfiled"})],
)
def test_a_page_gets_the_same_alone_in_a_batch_and_through_add(pile, flags, tmp_path):
    old, new = pile()
    fresh = antmap.cluster(old, topics=3)
    fresh.save(tmp_path)
    atlas = antmap.load(tmp_path)
    batch = list(map(result, atlas.predict(new)))
    assert flags <= {flag for *_, found in batch for flag in found}
    assert len({confidence for _, _, confidence, _ in batch}) > 5
    assert [result(atlas.predict([row])[0]) for row in new] == batch
    assert list(map(result, fresh.predict(new[::-1])))[::-1] == batch
    assert atlas.add(new).new_topics == []
    assert list(map(result, atlas.pages[len(old) :])) == batch
    for row in new[:4]:
        fresh.add([row])
    assert list(map(result, fresh.pages[len(old) :])) == batch[:4]


def test_new_pages_go_to_the_topic_of_their_subject():
    rows = made_up_subjects(4, 70)
    atlas = antmap.cluster(rows[:200], topics=4)
    assert [found.topic for found in atlas.predict(rows[200:])] == atlas.labels[:4] * 20


@pytest.mark.parametrize("options", [{}, {"method": "paper"}, {"query": "goat"}])
def test_an_atlas_gives_its_own_pages_what_they_have(options):
    rows = [*subject_rows(15), {"id": "copy", "text": subject_rows(1)[0]["text"]}]
    atlas = antmap.cluster(rows, **options)
    assert list(map(result, atlas.predict(rows)))[:-1] == list(map(result, atlas.pages))[:-1]
    assert atlas.predict(rows)[-1].topic == atlas.labels[0]


def test_the_command_prints_json_lines_and_changes_nothing(cli, atlas, tmp_path):
    atlas.save("out")
    before = snapshot(tmp_path / "out")
    write_jsonl(tmp_path / "new.jsonl", [{"id": "a", "text": "goat milk and cheese"}, {"id": "b", "text": ""}])
    status, output, errors = cli("predict", "out", "new.jsonl")
    found = json.loads(output)
    assert list(found) == ["id", "topic", "topic_name", "subtopic", "confidence", "flags"]
    assert (found["id"], found["topic_name"]) == ("a", atlas.pages[0].topic_name)
    assert (status, errors) == (0, "skipped: b: has no words\n")
    assert snapshot(tmp_path / "out") == before
    assert cli("predict", "out", write_files(tmp_path / "empty", {"a.txt": "..."}))[0] == 1


def test_there_is_a_prediction_for_each_input(atlas):
    found = atlas.predict(["", "goat milk", None])
    assert [(one.topic, one.skipped) for one in found[::2]] == [(-1, "has no words")] * 2
    assert found.to_pandas()["topic"][1] == atlas.labels[0]
    assert atlas.predict([]) == [] and atlas.predict([""])[0].topic == -1


def test_the_model_learns_a_new_topic_and_nothing_else_until_regroup(atlas):
    draw = random.Random(5)
    goats = sentence("goats", draw) + " zebu"
    before = atlas.predict([goats])
    atlas.add([sentence("goats", draw) + " zebu" for _ in range(5)])
    assert atlas.predict([goats]) == before
    assert len(atlas.search("zebu", limit=5)) == 5
    [topic] = atlas.add(subject_rows(20, ["music"])).new_topics
    music, goat = atlas.predict([sentence("music", draw), goats])
    assert (music.topic, music.flags, goat.topic) == (topic.topic, [], before[0].topic)
    assert atlas.predict(["zebu zebu"])[0].confidence == 0
    atlas.regroup(4)
    assert atlas.predict(["zebu zebu"])[0].confidence > 0


def test_a_topic_that_has_lost_its_pages_is_never_predicted():
    atlas = antmap.cluster(subject_rows(20), topics=3, source="site")
    atlas.add([row for row in subject_rows(20) if "goats" not in row["id"]], source="site", prune=True)
    assert atlas.predict(["goat milk"])[0].topic in [topic.topic for topic in atlas.topics]
    assert len(atlas.topics) == 2


def test_merge_works_out_confidence_and_keywords_again():
    draw = random.Random(0)
    between = {"id": "between", "text": f"{sentence('goats', draw)} {sentence('stars', draw)}"}
    atlas = antmap.cluster([*subject_rows(20), between], topics=3)
    before = atlas.pages
    merged = atlas.merge(*atlas.labels[:2])
    assert before[-1].confidence < 0.5 < atlas.pages[-1].confidence
    assert merged.typical_pages[0] == "between" and merged.pages == 41
    assert result(atlas.pages[2]) == result(before[2])
    assert atlas.predict(["goat milk", "star orbit"])[1].topic == merged.topic


def test_with_an_encoder_or_own_vectors(tiny_model):
    rows = [f"{stem}{n}" for stem in ("cat", "car") for n in range(30)]
    atlas = antmap.cluster(rows, topics=2, model=tiny_model)
    assert [found.topic for found in atlas.predict(["cat35", "car35"])] == [atlas.labels[0], atlas.labels[30]]
    atlas = antmap.cluster(rows, topics=2, vectors=np.repeat(np.eye(2), 30, axis=0))
    assert atlas.predict(["hen"], vectors=[[0, 1]])[0].topic == atlas.labels[30]
    with pytest.raises(antmap.AntmapError, match="your own vectors"):
        atlas.predict(["hen"])
    with pytest.raises(antmap.UsageError, match="2 dimensions, not 3"):
        atlas.predict(["hen"], vectors=[[0, 1, 0]])


def test_the_templates_of_a_new_site_are_learned_from_its_batch(atlas):
    _, pages = site_pages()
    atlas.add(pages)
    assert {page.word_count for page in atlas.pages[60:]} == {120}


def test_records_cannot_change_the_atlas(atlas, tmp_path):
    with pytest.raises(dataclasses.FrozenInstanceError):
        atlas.pages[0].topic = 7
    atlas.pages[0].flags.append("zebu")
    atlas.pages[0].kept["zebu"] = "zebu"
    atlas.topics[0].keywords.append("zebu")
    atlas.notes.append("zebu")
    atlas.save(tmp_path)
    assert not any(b"zebu" in data for data in snapshot(tmp_path).values())


def test_an_atlas_can_be_sent_to_another_process(atlas, tmp_path):
    atlas.save(tmp_path)
    sent = pickle.loads(pickle.dumps(antmap.load(tmp_path)))
    assert (sent.pages, sent.text("goats/0")) == (atlas.pages, atlas.text("goats/0"))
    assert sent.predict(["goat milk"]) == atlas.predict(["goat milk"])
