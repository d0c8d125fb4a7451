"""Looks for an input on which one change matters. A sandbox gets this package as `_patchdesk_differences`.

It runs in the project's own interpreter, in three kinds of process: `record` inside the tests, `worker` once for the
code with the change and once for the code without it, and `search`, which compares them and loads no project code.
"""
