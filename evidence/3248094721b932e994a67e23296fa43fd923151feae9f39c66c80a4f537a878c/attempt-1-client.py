class ContractError(Exception):
    """The service broke its paging contract."""


def fetch_all(api, max_pages=10):
    if max_pages == 0:
        raise ContractError("Fetch all pages are forbidden")

    next_page = None
    page_count = 0
    all_pages = []

    while next_page is not None:
        page_count += 1
        if page_count > max_pages:
            raise ContractError("Fetch all pages are forbidden")

        page = api.fetch(next_page)
        all_pages.extend(page["items"])
        next_page = page["next"]

    return all_pages
