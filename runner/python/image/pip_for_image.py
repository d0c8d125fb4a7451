"""Runs this machine's pip as if it were in the image: `pip_for_image.py VERSION MACHINE PIP-ARGUMENT...`.

pip's --python-version and --platform choose the wheels, but it still reads a marker such as `python_version < "3.11"`
against the Python that runs it. That would leave out what the image needs.
"""

from __future__ import annotations

import runpy
import sys
from importlib import import_module


def main() -> None:
    _, version, machine, *arguments = sys.argv
    markers = vars(import_module("pip._vendor.packaging.markers"))
    environment = {
        **markers["default_environment"](),
        "implementation_name": "cpython",
        "implementation_version": version,
        "os_name": "posix",
        "platform_machine": machine,
        "platform_python_implementation": "CPython",
        "platform_system": "Linux",
        "python_full_version": version,
        "python_version": version.rpartition(".")[0],
        "sys_platform": "linux",
    }
    markers["default_environment"] = environment.copy
    sys.argv = ["pip", *arguments]
    runpy.run_module("pip", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
