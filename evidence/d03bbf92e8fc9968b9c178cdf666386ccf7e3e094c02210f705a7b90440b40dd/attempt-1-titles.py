def shorten(title, width):
    if width < 4:
        raise ValueError("width must be at least 4")
    if len(title) <= width:
        return title
    truncated_part = title[:width - 3]
    return truncated_part + "..." if len(truncated_part) > 3 else title
