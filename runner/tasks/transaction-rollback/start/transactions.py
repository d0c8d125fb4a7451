from contextlib import contextmanager


@contextmanager
def transaction(store):
    saved = dict(store.data)
    try:
        yield
    except Exception:
        store.data.update(saved)
        raise
