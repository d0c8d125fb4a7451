"""The last step of an image's build: `python3 -c THIS FOLDER...` makes the folders readable and compiles them.

A check runs as an unprivileged user on a read-only file system, so it could store no bytecode of its own.
"""

import compileall
import os
import stat
import sys


def open_to_all(path: str) -> None:
    mode = os.lstat(path).st_mode
    wanted = mode | (0o555 if stat.S_ISDIR(mode) else 0o444)
    if wanted != mode:
        os.chmod(path, stat.S_IMODE(wanted))


for root in sys.argv[1:]:
    compileall.compile_dir(root, quiet=2)
    for folder, _, names in os.walk(root):
        for path in [folder, *(os.path.join(folder, name) for name in names)]:
            open_to_all(path)
