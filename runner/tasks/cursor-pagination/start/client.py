class ContractError(Exception):
    """The service broke its paging contract."""


def fetch_all(api, max_pages=10):
    page = api.fetch(None)
    return list(page["items"])
