ALLOWED = {"pdf", "png", "txt"}


def is_allowed(filename):
    parts = filename.lower().split(".")
    if len(parts) < 2 or filename.startswith("."):
        return False
    return filename.lower().endswith(tuple(ALLOWED))
