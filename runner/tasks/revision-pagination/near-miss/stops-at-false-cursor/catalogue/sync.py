from catalogue.model import CursorLoop, Snapshot, Unstable


def snapshot(api, filters, restarts=2):
    for _ in range(restarts + 1):
        items = []
        seen = set()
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
