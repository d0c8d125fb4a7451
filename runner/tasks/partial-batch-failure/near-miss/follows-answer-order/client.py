def upload(api, ids, size=3):
    report = {"stored": [], "failed": []}
    for start in range(0, len(ids), size):
        batch = ids[start : start + size]
        answers = api.send(batch)
        busy = [item for item in batch if answers[item] == "busy"]
        if busy:
            answers.update(api.send(busy))
        for item in answers:
            report["stored" if answers[item] == "ok" else "failed"].append(item)
    return report
