class ContractError(Exception):
    """The service broke its paging contract."""


def fetch_all(api, max_pages=10):
    items = []
    seen = set()
    cursor = None
    for _ in range(max_pages):
        page = api.fetch(cursor)
        items.extend(page["items"])
        cursor = page["next"]
        if cursor is None:
            return items
        if cursor in seen:
            raise ContractError("the service repeated a cursor")
        seen.add(cursor)
    raise ContractError("too many pages")
