"""The exceptions and the warning that antmap raises on purpose."""


class AntmapError(Exception):
    """The job cannot be done. The message is one line, written for the user."""


class UsageError(AntmapError, ValueError):
    """The call itself is wrong: a missing path, an option out of range."""


class AntmapWarning(UserWarning):
    """The job was done, but part of the input or output needs a look."""
