"""Frozen records whose fields are loaded on first use."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self


class Lazy:
    """The base of a frozen dataclass that may come from a file. No field of such a class may have a default.

    A field is either assigned, by the constructor or by `replace`, or still as the file has it. So the assigned
    fields are all that must be written back.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def deferred(cls, load: Callable[[str], Any]) -> Self:
        """A record that calls `load` with a field's name, once, when that field is first used."""
        record = object.__new__(cls)
        record.__dict__["_load"] = cache(load)
        return record

    def assigned(self) -> dict[str, Any]:
        return {name: self.__dict__[name] for name in self.__dataclass_fields__ if name in self.__dict__}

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
