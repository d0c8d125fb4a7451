"""What sitecustomize.py runs, with its own __file__. It runs in every subprocess, so it imports little."""

import os
import sys
from importlib.machinery import FileFinder, PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))


class AfterImport:
    """A finder that installs one of our reporters as soon as its runner has been imported, and then leaves."""

    def __init__(self, module: str, reporter: str) -> None:
        self.module = module
        self.reporter = reporter
        self.searching = False

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name != self.module or self.searching:
            return None
        from importlib.util import find_spec

        self.searching = True
        try:
            spec = find_spec(name)  # type: Any
        finally:
            self.searching = False
        if spec and spec.loader:
            self.loader, spec.loader = spec.loader, self
        return spec

    def __getattr__(self, name: str) -> "Any":
        if name in ("create_module", "get_code", "get_source", "get_filename", "is_package"):
            return getattr(self.loader, name)
        raise AttributeError(name)

    def exec_module(self, module: "Any") -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        self.install(module)

    def install(self, module: "Any") -> None:
        __import__("_patchdesk_reporters." + self.reporter, fromlist=["install"]).install(module)


class Unmeasured(SourceFileLoader):
    """Gives our modules file names that coverage tools leave out."""

    def get_code(self, name: str) -> "Any":
        return compile(self.get_data(self.path), "<" + name + ">", "exec")


def run_next_sitecustomize() -> None:
    """Runs the file that this one hides, such as a distribution's or a coverage tool's."""
    spec = PathFinder.find_spec("sitecustomize", sys.path)  # type: Any
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


def put_tree_first() -> None:
    """Puts the tree's import roots before every other copy of the project, but never before the standard library."""
    roots = [root for root in os.environ.get("PATCHDESK_IMPORT_ROOTS", "").split(os.pathsep) if root]
    library = os.path.dirname(os.__file__)
    standard = (library, os.path.join(library, "lib-dynload"))
    position = max((index + 1 for index, entry in enumerate(sys.path) if entry in standard), default=0)
    sys.path[position:position] = [root for root in roots if root not in sys.path[:position]]


def start() -> None:
    package = os.path.join(HERE, "_patchdesk_reporters")
    sys.path_importer_cache[package] = FileFinder(package, (Unmeasured, [".py"]))
    __import__("_patchdesk_reporters")
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    measuring = os.path.join(package, "executed.json")
    if os.path.exists(measuring):
        __import__("_patchdesk_reporters.executed", fromlist=["start"]).start(measuring)
    # An xdist worker has no channel. It is told by its controller that it is ours.
    finders = [AfterImport("_pytest.config", "for_pytest")]
    if "PATCHDESK_CHANNEL" in os.environ:
        finders.append(AfterImport("unittest", "for_unittest"))
        finders += [AfterImport("sympy." + home + ".runtests", "for_sympy") for home in ("utilities", "testing")]
    for finder in finders:
        if finder.module in sys.modules:
            finder.install(sys.modules[finder.module])
        else:
            sys.meta_path.insert(0, finder)
    try:
        run_next_sitecustomize()
    finally:
        put_tree_first()


start()
