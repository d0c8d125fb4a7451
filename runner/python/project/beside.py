"""Gives a copy its own extensions and metadata, beside a Python that must not change. It runs at the copy's root.

The metadata goes to a folder that comes first on the path. Where a tool is missing, that is written to a file, so that
the tree under test is not blamed. It loads on Python 3.5, as a ready image may have no other.
"""

import configparser
import glob
import json
import os
import re
import shutil
import subprocess
import sys

OVERLAY = os.environ["PATCHDESK_OVERLAY"]
MISSING = re.compile(
    r"No module named '?\w+'?|Cannot import '[\w.]+'|command '\S+' failed: No such file|Python\.h: No such file"
    r"|not found in the cache|invalid command '\w+'"
)
SCRIPT = """#!/bin/sh
exec "{python}" -c 'import sys, {module} as it; sys.argv[0] = "{name}"; sys.exit(it.{function}())' "$@"
"""


def build(setup_arguments: "list[str]") -> None:
    """Asks setup.py where there is one, since that needs no pip."""
    into = ["--quiet", "--no-deps", "--target", OVERLAY, "--editable", "."]
    commands = [[sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", *into]]
    if os.path.exists("setup.py"):
        commands = [[sys.executable, "setup.py", "--quiet", *setup_arguments]]
    if shutil.which("uv"):
        commands.append(["uv", "pip", "install", "--offline", "--python", sys.executable, *into])
    lacks = []
    for command in commands:
        ran = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        sys.stderr.buffer.write(ran.stdout)
        lack = MISSING.search(ran.stdout.decode(errors="replace"))
        if ran.returncode == 0:
            return
        if not lack:
            sys.exit(1)
        lacks.append(lack.group())
    with open(os.environ["PATCHDESK_UNABLE"], "w", encoding="utf8") as file:
        file.write("The project must be built again, and a tool for that is missing: " + lacks[0] + ". ")
        file.write("Install its build requirements beside its packages, or let patchdesk install it on Docker.")
    sys.exit(1)


def find_info(name: str, folders: "list[str]") -> "str | None":
    pattern = re.compile(re.sub(r"[-_.]+", "[-_.]+", name) + r"(-\d.*)?\.(dist|egg)-info$", re.IGNORECASE)
    paths = (path for folder in folders for path in glob.glob(glob.escape(folder) + "/*-info"))
    return next((path for path in paths if pattern.match(os.path.basename(path)) and os.path.isdir(path)), None)


def read(path: str) -> str:
    if not os.path.exists(path):
        return ""
    with open(path, encoding="utf8") as file:
        return file.read()


def write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf8") as file:
        file.write(text)


def entry_points_in(text: str) -> "dict[tuple[str, str], str]":
    parser = configparser.ConfigParser(delimiters="=", interpolation=None)
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    parser.read_string(text)
    return {(group, name): target for group in parser.sections() for name, target in parser.items(group)}


def restate(info: str, version: "str | None", entry_points: "str | None") -> None:
    """Makes a copy of the installed metadata that says what the tree says, if the two differ."""
    name = "/METADATA" if info.endswith("dist-info") else "/PKG-INFO"
    old = read(info + name)
    new = re.sub(r"(?m)^Version: .*", "Version: " + version, old, count=1) if version else old
    listed = read(info + "/entry_points.txt")
    wanted = listed if entry_points is None else entry_points
    if new != old or entry_points_in(listed) != entry_points_in(wanted):
        copy = os.path.join(OVERLAY, os.path.basename(info))
        shutil.copytree(info, copy)
        write(copy + name, new)
        write(copy + "/entry_points.txt", wanted)


def write_scripts(old: "dict[tuple[str, str], str]", new: "dict[tuple[str, str], str]") -> None:
    for group, name in set(old) | set(new):
        target = new.get((group, name))
        if group == "console_scripts" and target != old.get((group, name)):
            module, _, function = (target or "").split("[")[0].replace(" ", "").partition(":")
            script = SCRIPT.format(python=sys.executable, module=module, function=function, name=name)
            path = os.path.join(OVERLAY, "bin", os.path.basename(name))
            write(path, script if target else "#!/bin/sh\nexit 127\n")
            os.chmod(path, 0o755)


def main() -> None:
    job = json.loads(sys.argv[1])
    name = job.get("name")
    installed = name and find_info(name, [os.getcwd(), *sys.path])
    if job["compiles"]:
        for path in glob.glob("**/*.cpython-*.so", recursive=True) + glob.glob("**/*.abi3.so", recursive=True):
            if path not in job["tracked"]:
                os.remove(path)
        build(["build_ext", "--inplace", "--force"])
    if not installed:
        return
    old = entry_points_in(read(installed + "/entry_points.txt"))
    if job["computes"] and not find_info(name, [OVERLAY]):
        os.makedirs(OVERLAY, exist_ok=True)
        build(["egg_info", "--egg-base", OVERLAY])
    if not find_info(name, [OVERLAY]):
        restate(installed, job.get("version"), job.get("entryPoints"))
    own = find_info(name, [OVERLAY])
    if own:
        write_scripts(old, entry_points_in(read(own + "/entry_points.txt")))
        # Python looks in the current folder first.
        if installed.startswith(os.getcwd() + "/"):
            shutil.rmtree(installed)


main()
