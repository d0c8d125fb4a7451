ALLOWED = {"pdf", "png", "txt"}

def is_allowed(filename):
    parts = filename.lower().split(".")
    if len(parts) < 2 or not parts[-1]:  # Check if the last part (extension) is empty
        return False
    return parts[-1] in ALLOWED
