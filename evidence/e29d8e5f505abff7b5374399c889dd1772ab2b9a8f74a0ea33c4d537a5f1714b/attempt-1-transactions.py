from contextlib import contextmanager

@contextmanager
def transaction(store):
    saved = dict(store.data)
    try:
        yield
    except Exception:
        store.data.update(saved)
        raise

class Store:
    def __init__(self, data):
        self.data = data

    def transfer(self, source, target, cents):
        with transaction(self):
            if source not in self.data or target not in self.data:
                raise KeyError
            if source == target:
                raise ValueError
            self.data[source]["cents"] -= cents
            self.data[target]["cents"] += cents

store = Store({'a': {'cents': 50}, 'b': {'cents': 0}})
try:
    with transaction(store):
        transfer(store, 'a', 'b', 20)
        store.data
except Exception as e:
    print(f"The transfer failed: {e}")
    store.data

try:
    with transaction(store):
        transfer(store, 'a', 'a', 20)
        store.data
except Exception as e:
    print(f"The transfer failed: {e}")
    store.data
