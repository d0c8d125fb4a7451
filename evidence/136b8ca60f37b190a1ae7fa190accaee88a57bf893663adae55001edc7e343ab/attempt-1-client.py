def export_tickets(api, limit=50):
    tickets = []
    offset = 0
    while True:
        page = api.tickets(offset, limit)
        tickets.extend(page["rows"])
        if page["more"]:
            raise RuntimeError("the export has stalled")
        offset += limit
