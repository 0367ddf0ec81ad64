"""What the library has to say while it works, on the ``hycut`` logger. It never prints."""

import logging
from contextvars import ContextVar

log = logging.getLogger("hycut")

_latest = [""]

# Set while something is only being tried, so that nothing is said of it.
on_trial = ContextVar("hycut_on_trial", default=False)


def progress(message: str) -> None:
    """Say what is going on now. The command line shows the latest message during long work."""
    _latest[0] = message
    log.debug(message)


def latest_progress() -> str:
    """The last such message, so that an interruption can put it back."""
    return _latest[0]


def notice(message: str) -> None:
    """Say something that belongs in the summary, such as how many rows were skipped."""
    if not on_trial.get():
        log.info(message)
