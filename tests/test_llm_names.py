"""`Atlas.name`, with functions in place of a model."""

import itertools
import json
import pickle

import pytest

import antmap
from antmap.naming.answers import Answer, Unusable, read_answer
from samples import made_up_subjects

BOTH = Answer("Dairy goats", "How to keep them.")
AS_JSON = json.dumps({"name": BOTH.name, "description": BOTH.description})


def numbering(description="About it."):
    numbers = itertools.count()
    return lambda prompt: f"Name: Subject {next(numbers)}\nDescription: {description}"


def in_turn(*replies):
    left = list(replies)

    def model(prompt):
        if isinstance(reply := left.pop(0), BaseException):
            raise reply
        return reply

    return model


def names(atlas):
    return [topic.name for topic in atlas.topics]


@pytest.mark.parametrize(
    "reply",
    [
        "Name: Dairy goats\nDescription: How to keep them.",
        "Sure!\r\n\r\n- **Name:** Dairy goats\r\n- **Description**: How to keep them.\r\n\r\nAnything else?",
        '**Name: Dairy goats**\n\ndescription: "How to keep them."',
        "Name:\nDairy goats\nDescription:\nHow to keep them.",
        "Name: Dairy goats / Description: How to keep them.",
        "Nom : Dairy goats\nDescription : How to keep them.",
        "名称：Dairy goats\n描述：How to keep them.",
        "# Dairy goats\nHow to keep them.",
        "Dairy goats\nDescription: How to keep them.",
        "```text\nName: Dairy goats\nDescription: How to keep them.\n```",
        "<think>\nName: Sheep?\n</think>\nName: Dairy goats\nDescription: How to keep them.",
        AS_JSON,
        f"Here it is:\n```json\n[{AS_JSON}]\n```",
        f'Perhaps {{"name": "Sheep"}}.</think>{{"topic": {AS_JSON}}}',
        '{"Title": "Dairy\\ngoats", "Summary": "How to \\u001b[31mkeep them."}',
    ],
)
def test_forms_of_an_answer(reply):
    assert read_answer(reply) == BOTH


@pytest.mark.parametrize("reply", ["Dairy goats", ' "Dairy goats."\n', "A good name is:\n\n**Dairy goats**"])
def test_a_bare_name(reply):
    assert read_answer(reply) == Answer("Dairy goats")


@pytest.mark.parametrize(
    "name",
    ["C#", "__init__", "Politics in the U.S.", "Python: basics", "体育", "=SUM(A1)", "<b>Goats</b>", "{{ tags }}"],
)
def test_a_name_is_kept_as_text(name):
    assert read_answer(name) == read_answer(f"Name: {name}") == Answer(name)


@pytest.mark.parametrize(
    "reply",
    [
        *(None, 7, "", " \n", "???", "null", "{}", "[1, 2]", '{"name": 7}', '{"name": "Goa', '{"name": "\\ud800a"}'),
        *("I'm sorry, but I can't help with that.", "I cannot comply", "Name: I don’t know", "抱歉，我无法回答"),
        *("<think>Goats", "<html>Bad gateway</html>", "goat goat goat goat", "x" * 81, "a\x00b", "One\nTwo\nThree"),
        *("These pages are all about keeping goats.", "Name:\nDescription: Goats.", "Name: N/A"),
    ],
)
def test_refusals_and_nonsense_are_no_names(reply):
    with pytest.raises(Unusable):
        read_answer(reply)


def test_a_long_description_is_cut():
    assert len(read_answer("Name: Goats\nDescription: " + "They climb. " * 99).description) <= 240


def test_naming_is_one_change_that_can_be_taken_back(atlas):
    before = list(atlas.topics)
    assert list(atlas.name(numbering())) == list(atlas.topics)
    assert names(atlas) == ["Subject 0", "Subject 1", "Subject 2"]
    assert {page.topic_name for page in atlas.pages} == set(names(atlas))
    assert all(topic.description == "About it." and not topic.is_renamed for topic in atlas.topics)
    assert not atlas.name(numbering())
    assert [(change.command, change.details) for change in atlas.history()] == [("name", {"topics": 3})]
    assert list(pickle.loads(pickle.dumps(atlas)).topics) == list(atlas.topics)
    atlas.undo()
    assert list(atlas.topics) == before


def test_the_users_name_stays_and_gains_a_description_once(atlas):
    atlas.rename(1, "Mine")
    atlas.name(numbering("First."))
    atlas.name(numbering("Second."))
    assert [(topic.name, topic.description) for topic in atlas.topics] == [
        ("Subject 0", "Second."),
        ("Mine", "First."),
        ("Subject 1", "Second."),
    ]


def test_a_new_name_does_not_keep_the_old_description(atlas):
    atlas.name(numbering())
    atlas.name(in_turn("Subject 0", "Other", "Third"))
    assert [topic.description for topic in atlas.topics] == ["About it.", "", ""]


def test_siblings_get_different_names(atlas):
    atlas.name(in_turn("Farm", "farm", "Sky", "Farm", "Farm"))
    assert names(atlas) == ["Farm", "Sky", f"Farm ({atlas.topics[2].keywords[0]})"]
    atlas.rename(2, "Same")
    atlas.name(lambda prompt: "Same")
    assert names(atlas)[2] == "Same" and len(set(names(atlas))) == 3


def test_a_failure_leaves_the_old_name_with_a_warning(atlas):
    before = names(atlas)
    with pytest.warns(antmap.AntmapWarning) as caught:
        atlas.name(in_turn(TimeoutError("slow"), "Sky", "I cannot do that."))
    assert names(atlas) == [before[0], "Sky", before[2]]
    assert [str(warning.message) for warning in caught] == [
        "topic 0 stays as it was: TimeoutError slow",
        "topic 2 stays as it was: the model refused: 'I cannot do that.'",
    ]


def test_an_interrupt_or_a_wrong_call_changes_nothing(atlas):
    with pytest.raises(KeyboardInterrupt):
        atlas.name(in_turn("Farm", KeyboardInterrupt()))
    with pytest.raises(antmap.UsageError, match="ChatModel"):
        atlas.name("llama3")
    assert not atlas.history() and "Farm" not in names(atlas)


def test_a_model_that_keeps_failing_is_given_up():
    atlas = antmap.cluster(made_up_subjects(6, 10), topics=6)
    with pytest.warns(antmap.AntmapWarning) as caught:
        assert not atlas.name(in_turn(*[OSError()] * 3, "Late", "Later", "Last"))
    assert len(caught) == 4 and "3 topics (3, 4, 5) stay" in str(caught[-1].message)


def test_subtopics_are_named_on_request(atlas):
    atlas.merge(0, 1)
    before = list(atlas.subtopics)
    atlas.name(numbering())
    assert before and list(atlas.subtopics) == before
    atlas.name(lambda prompt: "Same", subtopics=True)
    parts = [part.name for part in atlas.subtopics if part.topic == 0]
    assert all(name.startswith("Same (") for name in parts) and len(set(parts)) == len(parts)


def test_the_prompt_has_keywords_titles_and_excerpts_and_asks_for_their_language():
    text = "Die Ziegen stehen auf der Weide und geben jeden Morgen frische Milch für den Käse. " * 9
    rows = [{"url": f"https://hof.example/{n}", "title": f"Ziege {n}", "text": f"{n} {text} Ende"} for n in range(4)]
    atlas = antmap.cluster(rows, topics=1)
    prompts = []
    atlas.name(lambda prompt: prompts.append(prompt) or "Ziegen")
    topic = atlas.topics[0]
    page = next(page for page in atlas.pages if page.id == topic.typical_pages[0])
    assert all(part in prompts[0] for part in (*topic.keywords, page.title, page.excerpt, "in German."))
    assert "hof.example" not in prompts[0] and text not in prompts[0]
