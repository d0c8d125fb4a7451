ALLOWED = {"pdf", "png", "txt"}

def is_allowed(filename):
    """Return True if the text after the last dot is in ALLOWED, otherwise return False."""
    if filename.endswith("."):
        return False
    parts = filename.split(".")
    if len(parts) < 2:
        return False
    return parts[-1] in ALLOWED
