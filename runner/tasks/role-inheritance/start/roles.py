from dataclasses import dataclass, field


@dataclass
class Role:
    grants: set
    parents: list = field(default_factory=list)
    denies: set = field(default_factory=set)


class RoleCycle(Exception):
    """A role inherits from itself."""
