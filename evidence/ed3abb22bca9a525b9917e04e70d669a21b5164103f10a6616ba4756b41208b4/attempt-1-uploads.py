ALLOWED = {"pdf", "png", "txt"}

def is_allowed(filename):
    """
    This function checks if a file is allowed based on its real extension.
    It returns True if the extension is pdf, png, or txt, and False otherwise.
    It ignores case and handles filenames without extensions or with leading dots.
    """
    parts = filename.lower().split(".")
    if len(parts) < 2 or filename.startswith("."):
        return False
    return parts[-1] in ALLOWED
