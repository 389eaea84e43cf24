"""The map step of reading: a worker turns a batch of documents into plain text and links."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from antmap.common import urls
from antmap.common.page import Document
from antmap.parallel import has_cluster, map_cluster, map_processes
from antmap.reading.summaries import Summaries, Summary
from antmap.records.links import Links
from antmap.records.structure import Structure
from antmap.records.texts import compress
from antmap.text.content import Body, Content, NoPage, to_body
from antmap.text.extract import extract
from antmap.text.forms import Form, is_internal, is_source_code
from antmap.text.language import guess_from_opening, guess_language
from antmap.text.links import gather_links
from antmap.text.scripts import main_script
from antmap.text.splitting import PackedText, pack_text
from antmap.text.walls import TITLE_SEPARATOR

Outcome = TypeVar("Outcome")

_BATCH_BYTES = 1 << 21  # a tenth of a second of work or more, beside which sending it costs little
_BATCHES_WORTH_A_WORKER = 4  # less plain text is read before a worker would have started
_LEAD_CHARACTERS = 600  # about the 128 tokens that an encoder sees
_PROSE_CHARACTERS = 80  # longer than headings, bylines and menu items
# So much of a page tells its language.
_SAMPLED_BLOCKS = 12
_SAMPLED_CHARACTERS = 200
_APOSTROPHES = str.maketrans("'’", ",,")


@dataclass(frozen=True)
class Digest:
    summaries: Summaries
    leads: list[bytes]  # in UTF-8: the first blocks of prose, one to a line, from which the excerpt is taken
    words: PackedText
    links: Links
    structure: Structure
    spelled: Links  # see `gather_links`
    quoted_code: Counter[str]  # how often the pages' prose sets each word as code
    texts: list[bytes]  # compressed; empty where texts are not kept


def _title_blocks(title: str) -> list[str]:
    """Apart, the site's name in a title can be seen to repeat."""
    return [part for part in TITLE_SEPARATOR.split(title) if part]


def _all_words(content: Content) -> tuple[list[str], list[str]]:
    """For the paper, whose words end at every punctuation mark and are each counted once."""
    title = [] if content.title in content.blocks else _title_blocks(content.title)
    return [block.translate(_APOSTROPHES) for block in title], [
        block.translate(_APOSTROPHES) for block in content.blocks
    ]


def _spread(blocks: list[str]) -> str:
    """The starts of blocks from all over a page, since a translation often stops halfway."""
    chosen = blocks[:: len(blocks) // _SAMPLED_BLOCKS + 1]
    return " ".join(block[:_SAMPLED_CHARACTERS] for block in chosen)


def _internal_links(document: Document, content: Content) -> int:
    host = urls.site(document.url or content.url)
    return sum(is_internal(reference, host) for reference in content.listed)


def _summary(document: Document, content: Content) -> tuple[Summary, str]:
    """With the page's lead."""
    blocks = content.blocks
    text = "\n".join(content.blocks)
    start = 0
    if document.format == "html":
        start = next((index for index, block in enumerate(blocks) if len(block) >= _PROSE_CHARACTERS), 0)
    offset = sum(map(len, blocks[:start])) + start
    lead = text[offset : offset + _LEAD_CHARACTERS]
    fingerprint = hashlib.sha1(f"{content.title}\0{text}".encode(), usedforsecurity=False).digest()
    code_lines = set(to_body(content.code).blocks) if content.code else set()
    is_code = bytes(map(code_lines.__contains__, blocks)) if code_lines else b""
    script = main_script(f"{content.title} {lead}")
    is_long_html = document.format == "html" and len(text) > _LEAD_CHARACTERS
    if is_long_html:
        sample = _spread([block for block in blocks if block not in code_lines])
        guess = guess_language(f"{content.title} {sample}", content.language)
    else:
        guess = guess_from_opening(f"{content.title} {lead}", content.language)
    summary = Summary(
        refusal="",
        title=content.title,
        claimed_url=content.url,
        fingerprint=fingerprint,
        script=script,
        lead_start=start,
        is_code=is_code,
        has_source_code=is_source_code(content.code) or 2 * len(content.code) < len(text),
        form=content.form,
        internal_links=_internal_links(document, content) if content.form == Form.LIST else 0,
        heading=content.heading,
        published=content.published,
        guess=guess,
    )
    return summary, lead


def digest(documents: list[Document], *, whole: bool = False, keep_text: bool = False) -> Digest:
    """With `whole`, pages keep all of their visible text, and not only their main content."""
    summaries: list[Summary] = []
    leads: list[bytes] = []
    contents: list[Content] = []
    for document in documents:
        try:
            content = extract(document, whole=whole)
            summary, lead = _summary(document, content)
        except NoPage as refusal:
            content = Content("", Body())
            summary = Summary(str(refusal))
            lead = ""
        summaries.append(summary)
        leads.append(lead.encode())
        contents.append(content)
    words = pack_text(
        [_all_words(content) if whole else (_title_blocks(content.title), content.blocks) for content in contents]
    )
    links, structure, spelled = gather_links(list(zip(documents, contents, strict=True)))
    texts = compress(content.body.text for content in contents) if keep_text else [b""] * len(contents)
    quoted_code = Counter(chain.from_iterable(content.quoted_code for content in contents))
    return Digest(Summaries.of(summaries), leads, words, links, structure, spelled, quoted_code, texts)


def lost_digest(document: Document, reason: str) -> Digest:
    links, structure, spelled = gather_links([(document, Content("", Body()))])
    summaries = Summaries.of([Summary(reason)])
    return Digest(summaries, [b""], pack_text([([], [])]), links, structure, spelled, Counter(), [b""])


def batched(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        # Markdown and PDF take far longer a byte, and a batch must end well within a worker's time limit.
        size += (len(document.body) + 200) * (4 if document.format in ("markdown", "pdf") else 1)
        if size >= _BATCH_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def map_documents(
    work: Callable[[list[Document]], Outcome],
    documents: Iterable[Document],
    *,
    jobs: int | None,
    on_lost: Callable[[Document, str], Outcome],
    meanwhile: Callable[[], object] = lambda: None,
    is_repeated: bool = False,
) -> Iterator[Outcome]:
    """`work` on batches of documents, in order. Parsers run in other processes, where a crash costs one page.

    `is_repeated` says that many more small calls may follow.
    """
    batches = batched(documents)
    if has_cluster():
        return map_cluster(work, batches, on_lost)
    first: list[list[Document]] = []
    for batch in batches:
        first.append(batch)
        has_markup = any(document.format != "text" for document in batch)
        if len(first) == _BATCHES_WORTH_A_WORKER or (has_markup and (len(first) > 1 or not is_repeated)):
            break
    else:
        if all(document.format == "text" for document in chain(*first)):
            return map(work, first)
    keep_worker = is_repeated and len(first) == 1
    return map_processes(
        work, chain(first, batches), jobs=jobs, on_lost=on_lost, meanwhile=meanwhile, keep_worker=keep_worker
    )
