from contextlib import contextmanager
from copy import deepcopy


@contextmanager
def transaction(store):
    saved = deepcopy(store.data)
    try:
        yield
    except Exception:
        store.data.clear()
        store.data.update(saved)
        raise
