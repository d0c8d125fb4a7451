def upload(api, ids, size=3):
    report = {"stored": [], "failed": []}
    for start in range(0, len(ids), size):
        batch = ids[start : start + size]
        answers = api.send(batch)
        if "busy" in answers.values():
            answers = api.send(batch)
        report["stored"].extend(answers)
    return report
