"""Shows the times that the kernel gives to files as times on the check's clock."""

from __future__ import annotations

import os
from collections.abc import Callable
from types import MethodType
from typing import Any

from .clock import REAL, SECOND, clock, patch_type

# By their place in the tuple.
FIELDS = {7: "st_atime", 8: "st_mtime", 9: "st_ctime"}


def to_clock(stamp: int) -> int:
    """A time from outside the check's real span was set on purpose, or belongs to the image, and stays as it is."""
    if stamp <= REAL["time_ns"]() + SECOND:
        for real_start, start, was_running in reversed(clock.periods):
            if stamp >= real_start:
                return start + (stamp - real_start if was_running else 0)
    return stamp


def stat_on_clock(original: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    kind, (items, named) = original(*arguments, **keywords).__reduce__()
    items = list(items)
    for place, name in FIELDS.items():
        stamp = to_clock(named[f"{name}_ns"])
        if stamp != named[f"{name}_ns"]:
            items[place], named[name], named[f"{name}_ns"] = stamp // SECOND, stamp / SECOND, stamp
    return kind(items, named)


def install() -> None:
    for name in ("stat", "lstat", "fstat"):
        original = vars(os)[name]
        vars(os)[name] = patched = MethodType(stat_on_clock, original)
        for supporters in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if original in supporters:
                supporters.add(patched)
    of_entry = os.DirEntry.stat
    patch_type(os.DirEntry, stat=lambda self, **keywords: stat_on_clock(of_entry, self, **keywords))
