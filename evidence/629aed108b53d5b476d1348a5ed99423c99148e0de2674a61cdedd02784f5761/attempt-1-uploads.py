ALLOWED = {"pdf", "png", "txt"}

def is_allowed(filename):
    parts = filename.lower().rsplit(".", 1)  # Use rsplit to get the last part
    if len(parts) < 2 or filename.startswith("."):
        return False
    return parts[1] in ALLOWED
