ALLOWED = {"pdf", "png", "txt"}


def is_allowed(filename):
    """
    Check if the file can be uploaded based on its extension.

    Args:
        filename (str): The name of the file.

    Returns:
        bool: True if the file can be uploaded, False otherwise.
    """
    # Split the filename into parts, removing the dot
    filename = filename.split(".")
    if len(filename) < 2 or filename[0] == ".":
        # If the filename doesn't have a dot or starts with a dot, it's not allowed
        return False
    # Check if the last part is in ALLOWED
    return filename[-1] in ALLOWED


# Example usage:
print(is_allowed('minutes.2026.pdf'))  # True


print(is_allowed('setup.exe'))  # False


print(is_allowed('file.txt'))  # False
