from catalogue.model import Snapshot, CursorLoop, Unstable

def snapshot(api, filters, restarts=2):
    """
    Creates a snapshot of the catalogue with the given filters and restarts.

    Parameters:
    api (CatalogueAPI): The API to use.
    filters (dict): A dictionary of filters to apply.
    restarts (int): The number of times to retry if a page's revision differs from that of the pass's first page.

    Returns:
    Snapshot: A snapshot of the catalogue with the given filters.
    """
    seen = set()
    items = []
    for _ in range(restarts):
        page = api.page(filters, None)
        revision = page["revision"]
        while page["revision"] == revision:
            items.extend(page["items"])
            cursor = page["next"]
            if not cursor:
                return Snapshot(revision, items)
            if cursor in seen:
                raise CursorLoop(cursor)
            seen.add(cursor)
            page = api.page(filters, cursor)
    raise Unstable()
