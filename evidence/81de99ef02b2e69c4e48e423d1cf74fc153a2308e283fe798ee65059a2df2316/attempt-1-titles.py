def shorten(title, width):
    if width < 4:
        raise ValueError("width must be at least 4")
    if len(title) <= width:
        return title
    cut_title = title[:width - 3]
    cut_title = cut_title.rstrip() + "..."
    return cut_title
