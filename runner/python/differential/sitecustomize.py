"""Starts the recorder in each Python process of the tests. The runner puts this file beside the package."""

import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def start() -> None:
    """It must also load on a Python that is too old for the recorder, to say so."""
    here = os.path.dirname(os.path.abspath(__file__))
    if sys.hexversion >= 0x03090000:
        import_module("_patchdesk_differences.listen").start(os.path.join(here, "job.json"))
    else:
        with open(os.path.join(here, "calls.jsonl"), "a") as file:
            file.write('{"tooOld": true}\n')
    sys.path[:] = [entry for entry in sys.path if entry != here]
    hidden = PathFinder.find_spec("sitecustomize", sys.path)
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))


start()
