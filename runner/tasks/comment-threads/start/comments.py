def thread(comments):
    comments.sort(key=lambda comment: -comment["votes"])
    replies = {}
    for comment in comments:
        replies.setdefault(comment["parent"], []).append(comment["id"])
    rows = []
    pending = [(top, 0) for top in replies.get(None, [])]
    while pending:
        current, depth = pending.pop(0)
        rows.append((current, depth))
        pending.extend((reply, depth + 1) for reply in replies.get(current, []))
    return rows
