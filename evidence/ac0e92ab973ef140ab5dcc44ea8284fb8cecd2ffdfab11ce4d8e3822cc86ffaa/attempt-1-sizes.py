UNITS = ["B", "KiB", "MiB", "GiB"]


def size_label(size):
    if size < 0:
        raise ValueError("size is negative")
    step = 0
    while size >= 1024 and step < len(UNITS) - 1:
        size /= 1024
        step += 1
    if step == 0:
        return f"{size} B"
    return f"{size:.1f} {UNITS[step]}"
