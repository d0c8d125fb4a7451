def shorten(title, width):
    if width < 4:
        raise ValueError("width must be at least 4")
    if len(title) <= width:
        return title
    truncated_part = title[:width - 2]  # Corrected from width - 3 to width - 2
    return truncated_part + "..." if len(truncated_part) > 2 else title
