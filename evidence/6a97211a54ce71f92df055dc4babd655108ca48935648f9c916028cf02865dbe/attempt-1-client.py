def export_tickets(api, limit=50):
    tickets = []
    offset = 0
    while True:
        page = api.tickets(offset, limit)
        tickets.extend(page["rows"])
        if not page["more"]:
            return tickets
        if not page["rows"]:
            raise RuntimeError("the export has stalled")
        offset += limit

class TicketClient:
    def __init__(self, api):
        self.api = api

    def tickets(self, offset, limit):
        return export_tickets(self.api, limit)

class TicketAPI:
    def __init__(self, api):
        self.api = api

    def tickets(self, offset, limit):
        return export_tickets(self.api, limit)
