"""Names and descriptions from a language model. Asking is apart from the edit, so that it needs no lock."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain, count
from typing import TypeAlias

from antmap.common.errors import AntmapError, AntmapWarning, UsageError
from antmap.common.progress import Progress
from antmap.common.wording import first_few
from antmap.edit.commit import commit
from antmap.naming.answers import Answer, Unusable, one_line, read_answer
from antmap.naming.chat import Unavailable
from antmap.naming.prompt import with_name_taken, write_prompt
from antmap.pipeline.describe import Changed
from antmap.records.history import Change
from antmap.records.topics import Topic, TopicKey
from antmap.store.state import State

LanguageModel: TypeAlias = Callable[[str], str]
Prompts: TypeAlias = list[tuple[Topic, str]]
Answers: TypeAlias = list[tuple[Topic, Answer]]  # each with the topic as it was when the model was asked

_MOST_FAILURES = 3  # in a row; fewer may be the fault of single prompts


def _is_users(topic: Topic) -> bool:
    return topic.is_renamed or topic.is_category


def _parent(topic: Topic) -> int | None:
    """Siblings have the same."""
    return None if topic.subtopic is None else topic.topic


def _warn(reason: str, topics: Iterable[Topic]) -> None:
    numbers = [topic.number for topic in topics]
    subject = f"topic {numbers[0]} stays as it was"
    if len(numbers) > 1:
        subject = f"{len(numbers):,} topics ({first_few(numbers)}) stay as they were"
    warnings.warn(f"{subject}: {reason}", AntmapWarning, stacklevel=4)


def prompts_for(state: State, subtopics: bool) -> Prompts:
    """Topics come first. Those of leftovers and of listings have no subject to name."""
    return [
        (topic, write_prompt(state, topic))
        for topic in sorted(state.topics, key=lambda topic: topic.subtopic is not None)
        if (topic.topic not in (state.leftovers, state.listings) if topic.subtopic is None else subtopics)
        and not (_is_users(topic) and topic.description)
    ]


def ask(model: LanguageModel, prompts: Prompts, progress: Progress) -> Answers:
    """Warns of each topic that gets no answer. Raises only if the server is of no use from the start."""
    if not callable(model):
        raise UsageError("give a function from a prompt to an answer, such as antmap.ChatModel(url, model)")
    answers: Answers = []
    failures = 0
    for done, (topic, prompt) in enumerate(prompts):
        progress("Naming", done, len(prompts))
        rest = (topic for topic, _ in prompts[done:])
        if failures == _MOST_FAILURES:
            _warn(f"the model failed {failures} times in a row, and was not asked again", rest)
            break
        taken = {answer.name.casefold() for other, answer in answers if _parent(other) == _parent(topic)}
        try:
            answers.append((topic, _ask_one(model, prompt, set() if _is_users(topic) else taken)))
            failures = 0
        except Unavailable as error:
            if not answers:
                raise
            _warn(str(error), rest)
            break
        except Exception as error:  # each client library has errors of its own
            failures = 0 if isinstance(error, Unusable) else failures + 1
            _warn(
                str(error) if isinstance(error, AntmapError) else one_line(f"{type(error).__name__} {error}"), [topic]
            )
    return answers


def _ask_one(model: LanguageModel, prompt: str, taken: set[str]) -> Answer:
    answer = read_answer(model(prompt))
    if answer.name.casefold() not in taken:
        return answer
    try:
        return read_answer(model(with_name_taken(prompt, answer.name)))
    except Exception:  # the first answer will do, with a keyword after it
        return answer


def _distinct(name: str, keywords: list[str], taken: set[str]) -> str:
    marks = chain((keyword for keyword in keywords if keyword.casefold() not in name.casefold()), count(2))
    candidates = chain([name], (f"{name} ({mark})" for mark in marks))
    return next(candidate for candidate in candidates if candidate.casefold() not in taken)


def _still_fitting(state: State, answers: Answers) -> dict[TopicKey, Answer]:
    """After an edit by someone else, a number may stand for other pages."""
    keywords = {topic.key: topic.keywords for topic in state.topics}
    fitting = {topic.key: answer for topic, answer in answers if keywords.get(topic.key) == topic.keywords}
    if stale := [topic for topic, _ in answers if topic.key not in fitting]:
        numbers = first_few([topic.number for topic in stale])
        message = f"these topics changed while the model was asked, so its names for them are not used: {numbers}"
        warnings.warn(message, AntmapWarning, stacklevel=4)
    return fitting


def take_answers(state: State, answers: Answers) -> tuple[State, list[Topic]]:
    """Also returns the topics that changed. If none did, the state is the same."""
    fitting = _still_fitting(state, answers)
    taken: dict[int | None, set[str]] = defaultdict(set)
    for topic in state.topics:
        if _is_users(topic) or topic.key not in fitting:
            taken[_parent(topic)].add(topic.name.casefold())
    topics = []
    for topic in state.topics:
        answer = fitting.get(topic.key)
        if answer and _is_users(topic):
            topic = replace(topic, description=topic.description or answer.description)
        elif answer:
            name = _distinct(answer.name, topic.keywords, taken[_parent(topic)])
            taken[_parent(topic)].add(name.casefold())
            old_description = topic.description if name == topic.name else ""
            topic = replace(topic, name=name, description=answer.description or old_description)
        if topic.subtopic is None:
            taken[topic.topic].add(topic.name.casefold())  # no part is called as its whole is
        topics.append(topic)
    changed = [new for new, old in zip(topics, state.topics, strict=True) if new != old]
    if not changed:
        return state, []
    return commit(state, state.replace(topics=topics), Change("name", {"topics": len(changed)}), Changed()), changed
