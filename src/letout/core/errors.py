"""Failures that reach the user as one message and an exit status."""


class LetoutError(Exception):
    """The work could not be done."""

    exit_status = 1


class InputError(LetoutError, ValueError):
    """Bad input or settings. The message names the file, the row and the fix."""

    exit_status = 2


class SourceError(LetoutError):
    """A calendar, feed or service could not be read. The message never holds a key."""
