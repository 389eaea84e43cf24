"""Which of an atlas's sources each source of a pile is, and so under what name and with what options it is read."""

import hashlib

from antmap.common.errors import UsageError
from antmap.common.wording import unused
from antmap.reading.pile import Pile
from antmap.records.sources import SourceRecord
from antmap.sources.source import Source


def recognise(pile: Pile, known: list[SourceRecord], name: str | None = None) -> Pile:
    """The same pile as the atlas knows it. With a `name`, its one source is the source of that name, old or new."""
    if name is not None and (len(pile.sources) != 1 or not name.strip()):
        raise UsageError("--source takes a name, and goes with one source at a time")
    names = {record.name for record in known}
    keys = {record.key for record in known}
    unclaimed = list(known)
    sources = []
    for source in pile.sources:
        record = _find(source, unclaimed, name)
        if record:
            unclaimed.remove(record)
            sources.append(_as_known(source, record))
        else:
            key = source.key
            while key in keys:  # it lies where another did, before that one moved
                key = hashlib.sha256(key.encode()).hexdigest()[:32]
            is_declared = source.is_declared or name is not None
            sources.append(source.changed(name=unused(name or source.name, names), key=key, is_declared=is_declared))
    return pile.with_sources(sources)


def _find(source: Source, known: list[SourceRecord], name: str | None) -> SourceRecord | None:
    own = source.record()
    at_location = [record for record in known if source.key and record.is_at_location_of(own)]
    if name is not None:
        # A name from Python is its own location, even where the atlas has had to put a number after it.
        by_name = [record for record in known if record.name == name]
        return next(iter(at_location + by_name if source.name == name and not source.folder else by_name), None)
    by_key = [record for record in known if source.is_declared and record.key == source.key]
    return next(iter(by_key + at_location + [record for record in known if record.is_at_path_of(own)]), None)


def _as_known(source: Source, record: SourceRecord) -> Source:
    given = {name: value for name, value in source.choices.items() if name not in source.remembered}
    return source.changed(
        name=record.name,
        key=record.key,
        locations=source.locations or tuple(record.locations),
        is_declared=True,
        choices=record.choices | given,
        remembered=frozenset(record.choices.keys() - given.keys()),
    )


def remembered_notes(pile: Pile) -> list[str]:
    """A line for each source that is read with options from an earlier run."""
    notes = []
    for source in pile.sources:
        options = []
        for name in sorted(source.remembered):
            value = source.choices[name]
            options += [f"--{name.replace('_', '-')} {one}" for one in (value if isinstance(value, list) else [value])]
        if options:
            notes.append(f"{source.name}: read as before, with {' '.join(options)}")
    return notes
