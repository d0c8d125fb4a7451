def thread(comments):
    known = {comment["id"] for comment in comments}
    replies = {}
    for comment in sorted(comments, key=lambda comment: (-comment["votes"], comment["id"])):
        parent = comment["parent"] if comment["parent"] in known else None
        replies.setdefault(parent, []).append(comment["id"])
    rows = []
    pending = [(top, 0) for top in reversed(replies.get(None, []))]
    while pending:
        current, depth = pending.pop()
        rows.append((current, depth))
        pending.extend((reply, depth + 1) for reply in replies.get(current, []))
    if len(rows) != len(comments):
        raise ValueError("replies form a cycle")
    return rows
