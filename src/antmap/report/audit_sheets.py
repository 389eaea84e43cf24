"""The rows of the workbook's sheets of findings. None has a column `id`, by which `apply` knows a table of edits."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from antmap.audit.changes import KINDS
from antmap.audit.findings import Findings
from antmap.audit.redirects import REDIRECT

Table: TypeAlias = tuple[str, Sequence[str], Iterator[Sequence[object]]]
Named: TypeAlias = Callable[[str], tuple[object, str]]  # from an id to the cells for the page and its title


def finding_tables(findings: Findings, named: Named) -> list[Table]:
    competing = "page", "other", "similarity", "group", "shared_phrases", "links_in", "other_links_in"
    broken = "page", "target", "anchor", "problem", "status", "leads_to", "redirects", "where", "linking_pages"
    changes = "page", "change", "share_changed", "parts", "topic", "its_name", "title"
    return [
        ("Competing pages", (*competing, "title", "other_title"), _competing_rows(findings, named)),
        ("Broken links", broken, _broken_rows(findings, named)),
        ("Changes", changes, _change_rows(findings, named)),
    ]


def _competing_rows(findings: Findings, named: Named) -> Iterator[Sequence[object]]:
    for pair in findings.competing_pages:
        page, title = named(pair.page)
        other, other_title = named(pair.other)
        links = pair.links_in, pair.other_links_in
        yield page, other, pair.similarity, pair.group, pair.shared_phrases, *links, title, other_title


def _broken_rows(findings: Findings, named: Named) -> Iterator[Sequence[object]]:
    for link in findings.broken_links:
        route = link.problem, link.status, link.leads_to, link.redirects or None
        where = "menu or footer" if link.in_menu else "content"
        yield named(link.page)[0], link.target, link.anchor, *route, where, link.linking_pages


def _change_rows(findings: Findings, named: Named) -> Iterator[Sequence[object]]:
    for one in findings.changes:
        page, title = named(one.page)
        yield page, one.change, one.share_changed, one.parts, one.topic, one.topic_name, title


def finding_counts(findings: Findings) -> Iterator[tuple[str, int]]:
    yield "Pairs of competing pages", len(findings.competing_pages)
    redirected = sum(link.problem == REDIRECT for link in findings.broken_links)
    yield "Links that fail", len(findings.broken_links) - redirected
    yield "Links through a redirect", redirected
    changes = Counter(one.change for one in findings.changes)
    for kind in KINDS if changes else ():
        yield f"Pages {kind} at the last add", changes[kind]
