"""Says which of the project's source files opens a watched data file: a test's expected value, or the code's own data."""

import os
import sys
from typing import Any, Callable, Tuple

from .settings import Settings


def watch_reads(settings: Settings, send: Callable[..., None]) -> None:
    """An audit hook, which Python has from 3.8, changes nothing that a test can see."""
    if not settings.watched or not hasattr(sys, "addaudithook"):
        return
    names = {os.path.basename(path) for path in settings.watched}
    inside = settings.root + os.sep
    seen = set()  # type: set[tuple[str, str]]
    realpath, current_frame = os.path.realpath, sys._getframe

    def hear(event: str, args: Tuple[Any, ...]) -> None:
        if event != "open" or str(args[0]).rpartition("/")[2] not in names:
            return
        try:
            path = realpath(str(args[0]))[len(inside) :]
            frame = current_frame()  # type: Any
            while frame and not (
                frame.f_code.co_filename.startswith(inside) and "/site-packages/" not in frame.f_code.co_filename
            ):
                frame = frame.f_back
            read = (path, frame.f_code.co_filename[len(inside) :] if frame else "")
            if frame and path in settings.watched and read not in seen:
                seen.add(read)
                send("read", path=path, by=read[1])
        except Exception:
            # A test may have mocked what this needs, and an error here would fail its own call.
            return

    sys.addaudithook(hear)
