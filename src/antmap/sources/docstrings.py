"""A sample that every machine has: the docstrings of Python's standard library."""

import ast
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from antmap.common.errors import AntmapError
from antmap.common.page import Document, Entry
from antmap.common.settings import ReadOptions
from antmap.sources.source import Source

_MODULES = (
    *("_pydecimal", "_pyio", "asyncio", "difflib", "doctest", "email", "ftplib", "http", "imaplib", "importlib"),
    *("inspect", "ipaddress", "logging", "smtplib", "statistics", "tarfile", "threading", "turtle", "typing"),
    *("unittest", "urllib", "zipfile"),
)
_LEAST_WORDS = 30  # most docstrings are one line, which shows no subject
_MOST_PAGES_A_MODULE = 90  # or a few large modules would be the whole map


class DocstringSource(Source):
    name = "python-docstrings"
    key = "demo"

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        library = Path(sysconfig.get_path("stdlib"))
        files = [[*library.glob(f"{module}.py"), *sorted(library.glob(f"{module}/*.py"))] for module in _MODULES]
        if not any(files):
            raise AntmapError("the demo reads the standard library's source files, and this Python has none")
        for module_files in files:
            pages = {name: text for file in module_files for name, text in _docstrings(file, library)}
            for name in list(pages)[:_MOST_PAGES_A_MODULE]:
                yield Document(name, self.name, "text", pages[name], title=name)


def _docstrings(file: Path, library: Path) -> Iterator[tuple[str, str]]:
    """Parsed and not imported, so that no module runs."""
    module = ".".join(file.relative_to(library).with_suffix("").parts).removesuffix(".__init__").removeprefix("_py")
    unvisited: list[tuple[str, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]]
    unvisited = [(module, ast.parse(file.read_bytes()))]
    for name, node in unvisited:
        text = ast.get_docstring(node) or ""
        if len(text.split()) >= _LEAST_WORDS:
            yield name, "\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
        unvisited += [
            (f"{name}.{child.name}", child)
            for child in node.body
            if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
        ]
