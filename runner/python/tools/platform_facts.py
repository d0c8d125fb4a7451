"""Tells what an image's Python is, so that the right wheels can be fetched for it."""

from __future__ import annotations

import os
import platform
import site
import sys
import sysconfig
from importlib.util import find_spec


def glibc_minor() -> int | None:
    try:
        return int((os.confstr("CS_GNU_LIBC_VERSION") or "").split(".")[1])
    except (OSError, ValueError, IndexError):
        return None


def describe(_: object) -> dict[str, object]:
    return {
        "version": ".".join(map(str, sys.version_info[:3])),
        "machine": platform.machine(),
        "glibcMinor": glibc_minor(),
        "packages": site.getsitepackages()[0],
        "standardLibrary": sysconfig.get_path("stdlib"),
        "hasPip": find_spec("pip") is not None,
    }
