class ContractError(Exception):
    """The service broke its paging contract."""


def fetch_all(api, max_pages=10):
    if max_pages <= 0:
        raise ContractError("max_pages must be positive")
    page = api.fetch(None)
    items = list(page["items"])
    for page in page["next"]:
        items.extend(api.fetch(page))
    return items


class OrderService:
    def __init__(self, api, next_cursor=None):
        self.api = api
        self.next_cursor = next_cursor

    def fetch(self, cursor=None):
        if cursor is None:
            cursor = self.next_cursor
        if cursor is None:
            cursor = self.api.fetch(next(self.api.cursor))
            self.next_cursor = cursor
        return self.api.fetch(cursor)


class Client:
    def __init__(self, api):
        self.api = api

    def fetch_all(self, max_pages=10):
        if max_pages <= 0:
            raise ContractError("max_pages must be positive")
        service = OrderService(self.api, next(self.api.cursor))
        items = []
        while service.next_cursor is not None:
            items.extend(service.fetch(service.next_cursor))
            service = OrderService(self.api, service.next_cursor)
        return items


api = OrderService("https://example.com/api", next(api.cursor))
api.fetch(api.fetch(None))
