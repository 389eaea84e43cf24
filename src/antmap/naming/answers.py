"""A name and a description out of whatever a language model answered. Nothing in an answer is ever acted on."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from antmap.common.errors import AntmapError

# Five words were asked for. Twice as many may still be a heading; more are prose.
_MOST_WORDS = 10
_LONGEST_NAME = 80
_SENTENCE_WORDS = 6  # from which a line with a full stop is a sentence
_LONGEST_DESCRIPTION = 240  # as long as a page's excerpt
_LONGEST_ANSWER = 10_000  # characters, without the reasoning
_QUOTED_CHARACTERS = 60  # enough to see what went wrong

_NAME_LABELS = ("name", "topic name", "title", "label", "topic")
_DESCRIPTION_LABELS = ("description", "summary")
_NO_NAMES = {"name", "none", "null", "n/a", "undefined", "unknown", "error"}
_WRAPPERS = (
    ("**", "**"),
    ("*", "*"),
    ("`", "`"),
    ('"', '"'),
    ("'", "'"),
    ("“", "”"),
    ("„", "“"),
    ("«", "»"),
    ("「", "」"),
)

_THOUGHT_START = re.compile(r"\s*(?:<(?:think|thinking|thought|reasoning)>|\[THINK\])", re.IGNORECASE)
_THOUGHT_END = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]", re.IGNORECASE)
_FENCE = re.compile(r"^ *```[\w-]* *$", re.MULTILINE)
_BULLET = re.compile(r"^(?:#+|[-*•]|\d[.)]) ")
_LABELLED = re.compile(r"\**(\w[\w ]{0,20}?)\** ?[:：](?:\*\*(?= |$))? ?(.*)")
_INLINE_DESCRIPTION = re.compile(r"[ ,;/|–—-]{1,3}(?=\**Description\**:)")
_UNPRINTABLE = re.compile(
    r"\x1b\[[\d;?]*[a-zA-Z]|[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]"
)
_BROKEN = re.compile(r"[\x00\ud800-\udfff\ufffd]")
_DATA = re.compile(r"\{(?!\{|%)|\[\s*(?:[\[\]{\"'\d]|$)|<!doctype|<html|<\?xml", re.IGNORECASE)
_REFUSAL = re.compile(
    r"(?:sorry|unfortunately|apologies|as an ai|as a (?:large )?language model"
    r"|(?:unable to|cannot|can['’]t) (?:help|assist|comply|answer)"
    r"|(?:no, )?i(?:['’]m| am) (?:\w+ )?(?:sorry|afraid|unable|not)"
    r"|(?:no, )?i (?:can ?not|\w+n['’]t|(?:do|will|must) not|apologi[sz]e|refuse|(?:must )?decline)"
    r"|(?:es )?tut mir leid|ich kann|(?:je suis )?désolée?|je ne peux|lo siento|no puedo"
    r"|desculpe|não posso|mi dispiace|non posso|извините|я не могу)\b"
    r"|很?抱歉|对不起|我无法|我不能|申し訳|죄송",
    re.IGNORECASE,
)


class Unusable(AntmapError):
    """The model answered, but with no name."""


@dataclass(frozen=True)
class Answer:
    name: str
    description: str = ""


def one_line(text: str, most: int | None = None) -> str:
    """Without control codes, and cut to `most` characters."""
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return line if most is None or len(line) <= most else line[: most - 1].rstrip() + "…"


def read_answer(reply: object) -> Answer:
    """Takes a bare name, labelled lines or JSON, perhaps in a code fence or after the model's reasoning."""
    if not isinstance(reply, str):
        raise Unusable(f"the answer is {type(reply).__name__}, not text")
    text = _THOUGHT_END.split(reply)[-1].strip()
    if not text or _THOUGHT_START.match(text):
        raise Unusable("the answer is empty")
    name = description = ""
    if len(text) <= _LONGEST_ANSWER and not _BROKEN.search(text):
        unfenced = _FENCE.sub("", text)
        name, description = map(_unwrapped, _from_json(unfenced) or _from_lines(unfenced))
    quoted = repr(one_line(text, _QUOTED_CHARACTERS))
    if _REFUSAL.match(name or text):
        raise Unusable(f"the model refused: {quoted}")
    if not _is_name(name):
        raise Unusable(f"the answer holds no name: {quoted}")
    if _REFUSAL.match(description) or _BROKEN.search(description):
        description = ""
    return Answer(_without_full_stop(name), one_line(description, _LONGEST_DESCRIPTION))


def _pick(fields: Mapping[str, object]) -> tuple[str, str]:
    def first(labels: tuple[str, ...]) -> str:
        return next((value for label in labels if isinstance(value := fields.get(label), str)), "")

    return first(_NAME_LABELS), first(_DESCRIPTION_LABELS)


def _from_json(text: str) -> tuple[str, str] | None:
    """From the first object that has a name, wherever it stands."""
    for brace in re.finditer(r'\{\s*"', text):
        try:
            fields, _ = json.JSONDecoder(strict=False).raw_decode(text, brace.start())
        except (ValueError, RecursionError):
            continue
        name, description = _pick({key.lower().replace("_", " "): value for key, value in fields.items()})
        if name:
            return name, description
    return None


def _from_lines(text: str) -> tuple[str, str]:
    lines = [_BULLET.sub("", one_line(line)) for line in _INLINE_DESCRIPTION.sub("\n", text).splitlines()]
    lines = [_unwrapped(line) for line in lines if line]
    labelled = [_LABELLED.fullmatch(line) for line in lines]
    fields: dict[str, str] = {}
    for match, following in zip(labelled, [*lines[1:], ""], strict=False):
        if match:
            fields.setdefault(match[1].lower(), match[2] or ("" if _LABELLED.match(following) else following))
    name, description = _pick(fields)
    if fields.keys() & _NAME_LABELS:
        return name, description
    if len(lines) == 2 and labelled[0] and labelled[1]:  # the model translated the labels too
        return labelled[0][2], labelled[1][2]
    if lines and lines[0].endswith(":"):  # such as "Here is a name:"
        lines = lines[1:]
    if not 1 <= len(lines) <= 2 or _DATA.match(lines[0]) or (description and len(lines) == 1):
        return "", ""
    return lines[0], description or "".join(lines[1:])


def _unwrapped(text: str) -> str:
    text = one_line(text)
    for start, end in _WRAPPERS:
        inner = text[len(start) : -len(end)]
        if text.startswith(start) and text.endswith(end) and end not in inner:
            text = inner.strip()
    return text


def _without_full_stop(name: str) -> str:
    """An abbreviation such as "U.S." keeps its own."""
    return name if "." in name[:-1] else name.removesuffix(".").removesuffix("。")


def _is_name(name: str) -> bool:
    words = name.split()
    is_sentence = len(words) >= _SENTENCE_WORDS and name.endswith((".", "!", "?"))
    return (
        len(name) <= _LONGEST_NAME
        and len(words) <= _MOST_WORDS
        and len(words) < 3 * len(set(words))  # or the model is caught in a loop
        and any(map(str.isalpha, name))
        and not (is_sentence or _BROKEN.search(name) or name.lower() in _NO_NAMES)
    )
