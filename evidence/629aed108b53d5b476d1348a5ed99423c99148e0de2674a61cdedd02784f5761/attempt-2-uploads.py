ALLOWED = {"pdf", "png", "txt"}

def is_allowed(filename):
    parts = filename.lower().rsplit(".", 1)  # Split at the last occurrence of '.'
    if len(parts) < 2 or filename.startswith("."):
        return False
    return parts[0] in ALLOWED
