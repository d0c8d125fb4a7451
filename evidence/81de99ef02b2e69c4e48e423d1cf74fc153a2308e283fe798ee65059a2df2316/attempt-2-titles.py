def shorten(title, width):
    if width < 4:
        raise ValueError("width must be at least 4")
    if len(title) <= width:
        return title
    cut_off_part = title[:width - 3].rstrip()
    return cut_off_part + "..."
