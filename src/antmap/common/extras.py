"""Optional dependencies."""

import importlib
from typing import Any

from antmap.common.errors import AntmapError


def require(module: str, extra: str, purpose: str) -> Any:
    """Import a module that an extra brings, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise AntmapError(f'{purpose} needs an extra: pip install "antmap[{extra}]"') from error
