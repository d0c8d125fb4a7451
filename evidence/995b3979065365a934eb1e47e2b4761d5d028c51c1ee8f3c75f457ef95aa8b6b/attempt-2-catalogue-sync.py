from catalogue.model import Snapshot, CursorLoop, Unstable

def snapshot(api, filters, restarts=2):
    seen = set()
    items = []
    for _ in range(restarts):
        page = api.page(filters, None)
        revision = page["revision"]
        if page["revision"] == revision:
            raise CursorLoop(page["next"])
        if page["next"] is not None:
            seen.add(page["next"])
        items.extend(page["items"])
    if seen:
        return Snapshot(revision, items)
    else:
        raise Unstable()
