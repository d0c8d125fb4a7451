class ShapeError(Exception):
    """An overlay disagrees with the configuration on whether a key is a section."""
