"""Finds modules of the project that were loaded from a copy other than the tree under test."""

import json
import os
import re
import sys
from typing import Iterator, List, Optional, Tuple

from .settings import Settings

MOST_MODULES = 20


def read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def is_below(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip("/") + "/")


def is_site(folder: str) -> bool:
    return os.path.basename(folder) in ("site-packages", "dist-packages") or folder.endswith(".egg")


class Installed:
    """What the installed distributions say about copies of the project."""

    def __init__(self, settings: Settings) -> None:
        # The files, or else the top-level names, of a copy of the project, and of other installs from a folder.
        self.own = set()  # type: set[str]
        self.local = set()  # type: set[str]
        # The folders that the project's editable installs point at.
        self.work_trees = []  # type: list[str]
        for site in filter(os.path.isdir, filter(is_site, map(str, sys.path))):
            for entry in os.listdir(site):
                if entry.endswith((".dist-info", ".egg-info", ".egg-link")):
                    name = re.sub(r"[_.]+", "-", os.path.splitext(entry)[0].split("-")[0]).lower()
                    self.add(os.path.join(site, entry), name in settings.distributions)

    def add(self, folder: str, is_own: bool) -> None:
        from urllib.parse import unquote

        origin = json.loads(read(folder, "direct_url.json") or "{}")
        if not is_own and "dir_info" not in origin:
            return
        files = {line.split(",")[0] for line in read(folder, "RECORD").splitlines()}
        # An editable install holds the modules that redirect imports, which are no copies.
        is_editable = origin.get("dir_info", {}).get("editable")
        (self.own if is_own and not is_editable else self.local).update(files or read(folder, "top_level.txt").split())
        if is_own and is_editable:
            self.work_trees.append(os.path.realpath(unquote(origin["url"][len("file://") :])))


def split_at_import_root(name: str, file: str) -> Optional[Tuple[str, str]]:
    """The folder that a module was found in, and its path from there. An alias of another module gives `None`."""
    stem = "/" + name.replace(".", "/")
    for ending in (stem + ".py", stem + "/__init__.py"):
        if file.endswith(ending):
            return file[: -len(ending)], ending[1:]
    return None


def foreign_modules(settings: Settings) -> Iterator[Tuple[str, str, str]]:
    library = os.path.dirname(os.__file__)
    for name, module in list(sys.modules.items()):
        # A lazy module would load itself if it were asked for an attribute in the usual way.
        try:
            file = object.__getattribute__(module, "__dict__").get("__file__")
        except AttributeError:
            continue
        found = split_at_import_root(name, file) if isinstance(file, str) else None
        if found and found[0] != library and (is_site(found[0]) or not is_below(file, settings.root)):
            yield name, found[0], found[1]


def loaded_from_outside(settings: Settings) -> List[str]:
    installed = Installed(settings)
    return sorted(
        name for name, folder, path in foreign_modules(settings) if is_copy(settings, installed, name, folder, path)
    )[:MOST_MODULES]


def is_copy(settings: Settings, installed: Installed, name: str, folder: str, path: str) -> bool:
    package = name.partition(".")[0]
    homes = settings.packages.get(package, [])
    in_tree = any(os.path.exists(os.path.join(settings.root, home, path)) for home in homes)
    file = os.path.join(folder, path)
    if is_site(folder):
        is_ours = bool({path, package} & installed.own) or (in_tree and bool({path, package} & installed.local))
    else:
        is_ours = in_tree or any(is_below(file, tree) for tree in installed.work_trees)
    if not is_ours or not os.path.exists(file):
        return False
    # A file that the command itself built or copied came from the tree. A link may lead back into it.
    real = os.path.realpath(file)
    is_linked = real != file and is_below(real, settings.root)
    return os.stat(file).st_ctime <= settings.written and not is_linked
