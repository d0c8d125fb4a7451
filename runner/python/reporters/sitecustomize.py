"""Python imports this at its start, as the folder leads PYTHONPATH."""

import os

# Coverage tools leave out code whose file name is in angle brackets, so ours cannot lower a project's figure.
with open(os.path.join(os.path.dirname(__file__), "_patchdesk_reporters", "start.py"), "rb") as file:
    exec(compile(file.read(), "<patchdesk start>", "exec"), {"__name__": "_patchdesk_start", "__file__": __file__})
