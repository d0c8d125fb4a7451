class ContractError(Exception):
    """The service broke its paging contract."""


def fetch_all(api, max_pages=10):
    if max_pages <= 0:
        raise ContractError("max_pages must be greater than zero.")

    cursor = None
    for i in range(max_pages):
        page = api.fetch(cursor)
        cursor = page["next"]
        if cursor is None:
            break
        yield from page["items"]
        if i < max_pages - 1:
            if cursor is not None:
                raise ContractError("More than one page remain after the last page.")
