def upload(api, ids, size=3):
    """
    Sends a batch of ids to the API and returns a dictionary of answers.
    If the batch is full, it sends all of them in a single call.
    """
    report = {"stored": [], "failed": []}
    for start in range(0, len(ids), size):
        batch = ids[start : start + size]
        answers = api.send(batch)
        for id, status in answers.items():
            if status == "ok":
                report["stored"].append(id)
            elif status == "busy":
                report["failed"].append(id)
        if "busy" in answers.values():
            answers = api.send(batch)
            report["busy"] = answers
    return report

# Example usage:
api = API()  # Replace with your API instance
ids = ["a", "b", "c", "d", "e", "f", "g", "h", "i"]
report = upload(api, ids)
print(report)
