"""What a command that reads pages does to start sooner. A library may do neither to its caller's process."""

import importlib.util
import sys

import numpy as np

from antmap.parallel import fork_workers

# scipy.sparse takes every name from numpy as it is imported, and these two are nearly half of its time.
_UNUSED_BY_SCIPY = "f2py", "testing"


def start_early(jobs: int | None) -> None:
    for name in _UNUSED_BY_SCIPY:
        _load_on_first_use(name)
    fork_workers(jobs)


def _load_on_first_use(name: str) -> None:
    """Put off the import of a submodule of numpy."""
    module_name = f"numpy.{name}"
    spec = None if module_name in sys.modules else importlib.util.find_spec(module_name)
    if spec and spec.loader:
        spec.loader = importlib.util.LazyLoader(spec.loader)
        module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(np, name, module)
