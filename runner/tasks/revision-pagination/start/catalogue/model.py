from dataclasses import dataclass


@dataclass
class Snapshot:
    revision: object
    items: list


class Unstable(Exception):
    """The catalogue kept changing."""


class CursorLoop(Exception):
    """The service repeated a cursor."""
