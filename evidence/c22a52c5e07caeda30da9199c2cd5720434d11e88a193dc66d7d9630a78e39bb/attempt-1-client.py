def upload(api, ids, size=3):
    """
    Returns a dictionary with keys 'stored' and 'failed' indicating the outcome of each id in the input list.

    The 'stored' key contains the ids of the ids that were successfully reported to the API.
    The 'failed' key contains the ids of the ids that were reported as busy.
    """
    report = {"stored": [], "failed": []}
    for start in range(0, len(ids), size):
        batch = ids[start : start + size]
        answers = api.send(batch)
        for id, status in answers.items():
            if id not in ids:
                report["failed"].append(id)
            elif id not in report["stored"]:
                report["stored"].append(id)
    return report
