"""Ends a check that needs something which the sandbox lacks. The host believes it only of a sandbox that does."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from .clock import clock

# `doctor` sets this variable, as its probes must meet the sandbox's own refusals.
SWITCH = "PATCHDESK_IGNORE_GAPS"


def report_gap(feature: str) -> None:
    """An exception could be caught, and the code would then be judged on a path that CPython never takes."""
    if clock.is_reporting and SWITCH not in os.environ:
        clock.channel.abort({"kind": "raised", "phase": "call", "types": ["SandboxGap"], "message": feature})


def has_time_zones() -> bool:
    folders = ("/usr/share/zoneinfo", f"{sys.base_prefix}/share/zoneinfo")
    return any(os.path.exists(f"{folder}/Europe/Paris") for folder in folders) or find_spec("tzdata") is not None


def patch_zoneinfo(module: ModuleType) -> None:
    def guard(original: Any) -> Any:
        def call(*arguments: object) -> Any:
            if not has_time_zones():
                report_gap("time-zone data")
            return original(*arguments)

        return call

    module._common.load_tzdata = guard(module._common.load_tzdata)
    vars(module)["available_timezones"] = guard(module.available_timezones)
