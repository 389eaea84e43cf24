"""Finds the main content of a page by where its prose lies, and takes the furniture out of it.

No name or tag is trusted by itself: an element that holds the bulk of the prose is content, whatever it is called.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from antmap.text.furniture import CANDIDATES, Furniture, furniture_kind

_LEAST_PROSE = 50  # characters in a paragraph; bylines, labels and buttons have fewer
_LEAST_ARTICLE = 300  # characters of prose, or three sentences
_AMPLE_ARTICLE = 1000  # beside so much, even a longer cookie notice or footer is no wrapper of the content
_CORE_SHARE = 0.7  # of the prose; what has so much, and the headline too, is the article
# Furniture with these shares of the prose is a wrapper, or a tag that was never closed.
_BULK_SHARE = {Furniture.MAYBE: 0.2, Furniture.SURE: 0.6, Furniture.COMMENTS: 0.6}
_COLUMN_TO_REST = 2  # few comments are so much longer than their post
_MOST_LINKED_SHARE = 0.2  # of the text of such furniture; teasers have more


@dataclass(slots=True, eq=False)
class _Box:
    """A paragraph of prose, or an element around one."""

    element: Any
    kind: Furniture  # NONE if it holds the headline
    length: int = 0  # of a paragraph
    children: list["_Box"] = field(default_factory=list)

    @property
    def make(self) -> tuple[str, str | None]:
        """Boxes of one make are the chapters of one text, or the posts of one list."""
        return self.element.tag, self.element.class_name


_Weights = dict[_Box, int]


def _lineage(element: Any) -> Iterator[Any]:
    while element is not None:
        yield element
        element = element.parent


def _paragraphs(body: Any) -> list[Any]:
    """With their scripts and styles taken out, which would count as prose."""
    paragraphs = []
    for element in body.query_selector_all("p, pre, p script, p style").values():
        if element.tag in ("p", "pre"):
            paragraphs.append(element)
        else:
            element.remove()
    return paragraphs


def _find_boxes(body: Any, around_headline: set[Any]) -> list[_Box]:
    """Each comes before those in it, so the first is the body."""
    boxes = {body: _Box(body, Furniture.NONE)}
    in_article = {element for element in around_headline if element.tag == "article"}
    for paragraph in _paragraphs(body):
        length = len(paragraph.text.strip())
        if length < _LEAST_PROSE:
            continue
        unknown = []
        element = paragraph
        while element not in boxes:
            unknown.append(element)
            element = element.parent
        box = boxes[element]
        for element in reversed(unknown):
            kind = Furniture.NONE if element in around_headline else furniture_kind(element)
            if box.element in in_article:
                in_article.add(element)
                kind = Furniture.MAYBE if kind == Furniture.SURE else kind
            inner = _Box(element, kind)
            box.children.append(inner)
            box = boxes[element] = inner
        box.length = length
    return list(boxes.values())


def _weigh(boxes: list[_Box], is_left_out: Callable[[_Box], bool]) -> _Weights:
    """The characters of prose in each box."""
    weights: _Weights = {}
    for box in reversed(boxes):
        weights[box] = 0 if is_left_out(box) else sum(map(weights.__getitem__, box.children)) or box.length
    return weights


def _characters(elements: list[Any]) -> int:
    return sum(len(" ".join(element.text.split())) for element in elements)


def _running_text(element: Any) -> int:
    """Its characters outside links and scripts; 0 if it is much of a list of links."""
    unseen = _characters(element.query_selector_all("script, style, select").values())
    linked = _characters(element.query_selector_all("a[href]").values())
    seen = _characters([element]) - unseen
    return seen - linked if linked <= _MOST_LINKED_SHARE * seen else 0


def _clear_false_comments(boxes: list[_Box]) -> None:
    """In a forum the comments are all there is, and a newspaper calls its columns "comment"."""
    comments = [box for box in boxes if box.kind == Furniture.COMMENTS]
    if not comments:
        return
    other_prose = _weigh(boxes, lambda box: box.kind > Furniture.MAYBE)[boxes[0]]
    runs = {box: sum(child.length for child in box.children) for box in boxes}
    longest = max(runs, key=runs.__getitem__)
    is_column = runs[longest] > max(_AMPLE_ARTICLE, _COLUMN_TO_REST * other_prose)
    for box in comments:
        if other_prose < _LEAST_PROSE or (is_column and box.element.contains(longest.element)):
            box.kind = Furniture.NONE


def _content_weights(boxes: list[_Box]) -> _Weights:
    """The prose in each box, without that of true furniture."""
    body = boxes[0]
    _clear_false_comments(boxes)
    prose = _weigh(boxes, lambda box: box.kind == Furniture.COMMENTS)
    is_ample = _weigh(boxes, lambda box: box.kind != Furniture.NONE)[body] >= _AMPLE_ARTICLE
    in_make: Counter[object] = Counter()
    for parent in boxes:
        for box in parent.children:
            if box.kind:
                in_make[parent, box.make] += prose[box]

    furniture = set()
    for parent in boxes:
        for box in parent.children:
            if box.kind:
                share = in_make[parent, box.make] / max(prose[body], 1)
                may_be_content = share >= _BULK_SHARE[box.kind] and (box.kind == Furniture.MAYBE or not is_ample)
                if not may_be_content or (share <= _CORE_SHARE and not _running_text(box.element)):
                    furniture.add(box)
    return _weigh(boxes, furniture.__contains__)


def _leaves_out_data(box: _Box, parent: _Box, tables: list[Any], prose: int) -> bool:
    """Whether much lies beside the box in tables and lists of terms, which are content and have no paragraphs."""
    beside = [table for table in tables if parent.element.contains(table) and not box.element.contains(table)]
    return _characters(beside) >= (1 - _CORE_SHARE) * prose


def _article(body: _Box, weights: _Weights, around_headline: set[Any]) -> _Box:
    """The innermost box that has the core of the prose, and the headline or else a tag that says what it is."""
    if weights[body] < _AMPLE_ARTICLE:  # a list or a picture may be the content
        return body
    article = box = body
    tables = body.element.query_selector_all("table, dl").values()
    while box.children:
        parent = box
        makes = [child.make for child in parent.children if weights[child]]
        box = max(parent.children, key=weights.__getitem__)
        if weights[box] < _CORE_SHARE * weights[body] or makes.count(box.make) > 1:
            break
        if _leaves_out_data(box, parent, tables, weights[body]):
            break
        is_declared = box.element.tag == "main" or box.element.get_attribute("role") == "main"
        if box.element in around_headline or (is_declared and not around_headline):
            article = box
    return article


def _is_bulk(element: Any, kind: Furniture, prose: int) -> bool:
    """For furniture without paragraphs. Old pages write their text between line breaks, and some new ones in divs."""
    share = _BULK_SHARE[kind]
    least = max(_LEAST_ARTICLE, prose * share / (1 - share))
    return len(element.text) >= least and _running_text(element) >= least


def remove_furniture(tree: Any, headline: Any) -> Any:
    """Leave only the main content in a tree's body. Returns an element that holds all the rest."""
    body = tree.body
    around_headline = set(_lineage(headline))
    boxes = _find_boxes(body, around_headline)
    weights = _content_weights(boxes)
    prose = weights[boxes[0]]
    article = _article(boxes[0], weights, around_headline)
    rest = tree.create_element("div")
    if article is not boxes[0]:
        article.element.remove()
        rest.append(*body.children.values())
        body.replace_children()
        body.append(article.element)
    is_content = {box.element: weights[box] > 0 for box in boxes} | dict.fromkeys(around_headline, True)
    removed = None
    for element in chain.from_iterable(body.query_selector_all(selector).values() for selector in CANDIDATES):
        if (removed and removed.contains(element)) or not (kind := furniture_kind(element)):
            continue
        if not (is_content[element] if element in is_content else _is_bulk(element, kind, prose)):
            rest.append(element)
            removed = element
    return rest
