"""Runs one check inside a sandbox. Every sandbox installs this package as `_patchdesk`, a name that no project uses."""

PROJECT = "/project"
