"""Builds the project's own packages again, in an image that patchdesk installed. It runs at the project's root.

With `keeps`, it runs as root with a network, and makes that possible for `owner` without one.
"""

import csv
import glob
import json
import os
import shutil
import subprocess
import sys
from urllib.parse import unquote

ASK_BUILD = """
import build, json, sys
builder = build.ProjectBuilder(sys.argv[1])
needs = builder.get_requires_for_build("editable") if sys.argv[2] == "1" else builder.build_system_requires
print("\\n" + json.dumps(list(needs)))
"""


def find_own() -> "list[dict[str, str]]":
    """The distributions that were installed from the project's folder, into any Python of the image."""
    search = ["find", "/", "-xdev", "-name", "node_modules", "-prune", "-o", "-name", "direct_url.json", "-print"]
    found = []
    for path in subprocess.run(search, stdout=subprocess.PIPE, check=False).stdout.decode().splitlines():
        with open(path, encoding="utf8") as file:
            origin = json.load(file)
        folder = unquote(origin["url"]).replace("file://", "", 1)
        if "dir_info" in origin and (folder + "/").startswith(os.getcwd() + "/"):
            kind = "editable" if origin["dir_info"].get("editable") else "copied"
            found.append({"folder": folder, "info": os.path.dirname(path), "kind": kind})
    return found


def prefix_of(package: "dict[str, str]") -> str:
    return os.path.normpath(package["info"] + "/../../../..")


def with_tools(store: str) -> "dict[str, str]":
    folders = [os.path.join(store, name) for name in ("tools-0", "tools-1")]
    path = [folder + "/bin" for folder in folders] + [os.environ["PATH"]]
    return dict(os.environ, PYTHONPATH=":".join(folders), PATH=":".join(path))


def fetch_tools(store: str, packages: "list[dict[str, str]]") -> None:
    """A build names its backend, and the backend then names what else it needs."""
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--target"]
    subprocess.check_call([*install, store + "/build", "build"])
    for stage in "01":
        env = with_tools(store)
        env["PYTHONPATH"] += ":" + store + "/build"
        needs = set()
        for package in packages:
            answer = subprocess.check_output(
                [sys.executable, "-c", ASK_BUILD, package["folder"], stage], env=env, cwd="/"
            )
            needs.update(json.loads(answer.splitlines()[-1]))
        if needs:
            subprocess.check_call([*install, store + "/tools-" + stage, *sorted(needs)])


def hand_over(package: "dict[str, str]", owner: int) -> None:
    """To replace a file, one must own its folder."""
    site = os.path.dirname(package["info"])
    folders = {site, prefix_of(package) + "/bin"}
    for record in glob.glob(glob.escape(package["info"].rsplit("-", 2)[0]) + "-*.dist-info/RECORD"):
        with open(record, encoding="utf8") as file:
            folders.update(os.path.dirname(os.path.join(site, row[0])) for row in csv.reader(file) if row)
    for folder in filter(os.path.isdir, folders | {site + "/__pycache__"}):
        os.chown(folder, owner, owner)


def rebuild(store: str, packages: "list[dict[str, str]]", tracked: "list[str]") -> None:
    # A build that falls back to pure Python would leave the old extension in use.
    for pattern in "**/*.cpython-*.so", "**/*.abi3.so":
        for path in glob.glob(pattern, recursive=True):
            if path not in tracked and "site-packages" not in path:
                os.remove(path)
    # setuptools leaves metadata among the sources, where Python finds it first.
    for package in packages:
        for pattern in "/*.egg-info", "/*/*.egg-info":
            for path in glob.glob(glob.escape(package["folder"]) + pattern):
                if os.path.basename(os.path.dirname(path)) not in ("tests", "test"):
                    shutil.rmtree(path, ignore_errors=True)
    for prefix in sorted(set(map(prefix_of, packages))):
        other = [] if os.path.samefile(prefix, sys.prefix) else ["--python", prefix + "/bin/python"]
        folders = ["--editable=" + each["folder"] for each in packages if prefix_of(each) == prefix]
        flags = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
        pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", *other, "install", *flags, *folders]
        subprocess.check_call(pip, env=with_tools(store), cwd="/")


def keep(store: str, tracked: "list[str]") -> "list[dict[str, str]]":
    packages = find_own()
    if packages:
        fetch_tools(store, packages)
        with open(store + "/own.json", "w", encoding="utf8") as file:
            json.dump(packages, file)
    # A copy among the installed packages would stay the code of this commit.
    if any(each["kind"] == "copied" for each in packages):
        rebuild(store, packages, tracked)
    return packages


def main(store: str, tracked: "list[str]", owner: int, keeps: bool = False) -> None:
    if keeps:
        packages = keep(store, tracked)
    else:
        with open(store + "/own.json", encoding="utf8") as file:
            packages = json.load(file)
        rebuild(store, packages, tracked)
    if os.getuid() == 0:
        for package in packages:
            hand_over(package, owner)


try:
    main(**json.loads(sys.argv[1]))
except subprocess.CalledProcessError as error:
    sys.exit(error.returncode)
