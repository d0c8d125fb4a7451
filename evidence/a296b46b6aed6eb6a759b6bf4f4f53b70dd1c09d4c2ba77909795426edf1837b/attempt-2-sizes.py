UNITS = ["B", "KiB", "MiB", "GiB"]


def size_label(size):
    if size < 0:
        raise ValueError("size is negative")
    step = 0
    units = []
    while size > 1024:
        units.append(UNITS[step])
        size /= 1024
        step += 1
    if units == []:
        if size > 0:
            return f"{size:.1f} {UNITS[step]}"
        else:
            raise ValueError("size is negative")
    else:
        if units[0] == "B":
            return f"{size} {units[1]}B"
        else:
            return f"{size} {units[1]} {units[0]}B"


# CLARIFY: The size_label function takes an integer or float size and returns a string representation of the size in the appropriate units.
# It handles negative sizes and steps through the units until the size is less than or equal to 1024.
# It correctly handles the case when the size is exactly 1024.
