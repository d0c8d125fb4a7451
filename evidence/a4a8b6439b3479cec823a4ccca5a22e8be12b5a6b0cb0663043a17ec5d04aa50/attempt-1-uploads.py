ALLOWED = {"pdf", "png", "txt"}

def is_allowed(filename):
    parts = filename.lower().split(".")
    if len(parts) < 2 or filename.startswith("."):
        return False
    # Check if there is a valid extension and it's in the ALLOWED set
    if len(parts) > 1:
        return parts[-1] in ALLOWED
    return False
