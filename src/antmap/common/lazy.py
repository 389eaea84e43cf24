"""Frozen records whose fields are loaded on first use."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self


class _Loader:
    def __init__(self, load: Callable[[str], Any], stand_in: Callable[[str], Any] | None) -> None:
        self._load = load
        self._stand_in = stand_in
        self._values: dict[str, Any] = {}

    def __call__(self, name: str) -> Any:
        if name not in self._values:
            self._values[name] = self._load(name)
        return self._values[name]

    def view(self, name: str) -> Any:
        found = self._stand_in(name) if self._stand_in and name not in self._values else None
        return self(name) if found is None else found


class Lazy:
    """The base of a frozen dataclass that may come from a file. No field of such a class may have a default.

    A field is either assigned, by the constructor or by `replace`, or still as the file has it. So the assigned
    fields are all that must be written back.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def deferred(cls, load: Callable[[str], Any], stand_in: Callable[[str], Any] | None = None) -> Self:
        """A record that calls `load` with a field's name, once, when that field is first used.

        `stand_in` gives the `view` of a field that is not loaded, or None if it must be.
        """
        record = object.__new__(cls)
        record.__dict__["_load"] = _Loader(load, stand_in)
        return record

    def assigned(self) -> dict[str, Any]:
        return {name: self.__dict__[name] for name in self.__dataclass_fields__ if name in self.__dict__}

    def view(self, name: str) -> Any:
        """A field, or a stand-in that reads from the file only what it is asked for.

        That of an array or a sparse matrix gives rows, and that of a list of words their `index`.
        """
        return self.__dict__[name] if name in self.__dict__ else self.__dict__["_load"].view(name)

    def replace(self, **changes: Any) -> Self:
        """As `dataclasses.replace`, without loading the other fields."""
        if unknown := changes.keys() - self.__dataclass_fields__.keys():
            raise TypeError(f"{type(self).__name__} has no field {unknown.pop()!r}")
        record = object.__new__(type(self))
        record.__dict__.update(self.assigned(), **changes, _load=self.__dict__.get("_load"))
        return record

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            return self._load(name)
