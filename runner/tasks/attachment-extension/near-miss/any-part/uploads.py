ALLOWED = {"pdf", "png", "txt"}


def is_allowed(filename):
    parts = filename.lower().split(".")
    if len(parts) < 2 or filename.startswith("."):
        return False
    return any(part in ALLOWED for part in parts[1:])
