def split_message(text, limit):
    if limit < 4:
        raise ValueError("limit must be at least 4")
    parts = [b""]
    for character in text:
        encoded = character.encode("utf-8")
        if parts and len(parts[-1]) + len(encoded) <= limit:
            parts[-1] += encoded
        else:
            parts.append(encoded)
    return parts
