from contextlib import contextmanager
from copy import deepcopy


@contextmanager
def transaction(store):
    saved = deepcopy(store.data)
    try:
        yield
    except BaseException:
        store.data.clear()
        store.data.update(saved)
        raise
