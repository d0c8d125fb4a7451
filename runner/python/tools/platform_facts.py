"""Describes an image's Python, so that the right wheels can be fetched for it."""

from __future__ import annotations

import ctypes
import os
import platform
import site
import sys
import sysconfig
from importlib.util import find_spec

ASSUMED_BY_WHEELS = ("libgcc_s.so.1", "libstdc++.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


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
        "lacks": [library for library in ASSUMED_BY_WHEELS if not can_load(library)],
        "hasPip": find_spec("pip") is not None,
    }
