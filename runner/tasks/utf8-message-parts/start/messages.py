def split_message(text, limit):
    if limit < 4:
        raise ValueError("limit must be at least 4")
    data = text.encode("utf-8")
    return [data[start:start + limit] for start in range(0, len(data), limit)]
