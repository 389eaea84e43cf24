"""The changes that an atlas has had since it was clustered."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from antmap.common.wording import counted


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True, slots=True)
class Change:
    """Two changes are equal if they did the same, whenever that was."""

    command: str
    details: dict[str, Any]  # the keys that `summary` reads for this command
    time: str = field(default_factory=_now, compare=False)  # "" where format 1 did not record it
    added: list[str] = field(default_factory=list, compare=False)  # ids
    updated: list[str] = field(default_factory=list, compare=False)
    removed: list[str] = field(default_factory=list, compare=False)
    revision: int = field(default=0, compare=False)  # from 1; that of a change that was undone is not given again

    @property
    def summary(self) -> str:
        details = self.details
        match self.command:
            case "rename":
                return f"topic {details['topic']} renamed to {details['name']}"
            case "name":
                return f"{counted(details['topics'], 'topic')} named or described by a language model"
            case "merge":
                return f"topics {', '.join(map(str, details['topics']))} merged"
            case "move":
                return f"{counted(len(details['pages']), 'page')} moved to topic {details['topic']}"
            case "split":
                return f"topic {details['topic']} split into {', '.join(details['parts'])}"
            case "remove":
                return f"{counted(len(details['pages']), 'page')} removed"
            case "apply":
                moved = counted(len(details["pages"]), "page")
                return f"{moved} moved and {counted(len(details['names']), 'topic')} renamed from {details['file']}"
            case "regroup":
                return f"regrouped into {counted(details['topics'], 'topic')}"
            case _:
                return f"{counted(details['incoming'], 'page')} added or updated and {details['removed']:,} removed"
