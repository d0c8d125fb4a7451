class NotFound(Exception):
    """No route matches the path."""


def segments(path):
    return [part for part in path.split("/") if part]
