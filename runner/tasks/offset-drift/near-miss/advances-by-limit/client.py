def export_tickets(api, limit=50):
    tickets = {}
    offset = 0
    while True:
        page = api.tickets(offset, limit)
        for row in page["rows"]:
            tickets.setdefault(row["id"], row)
        if not page["more"]:
            return list(tickets.values())
        if not page["rows"]:
            raise RuntimeError("the export has stalled")
        offset += limit
