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
            self.data[source]["cents"] -= cents
            self.data[target]["cents"] += cents


def main():
    store = Store({'a': {'cents': 50}, 'b': {'cents': 0}, 'c': {'cents': 0}})
    try:
        transfer(store, 'a', 'b', 20)
        print(store.data)
    except Exception as e:
        print(f"Transaction failed: {e}")
    try:
        with transaction(store):
            transfer(store, 'a', 'c', 30)
            print(store.data)
    except Exception as e:
        print(f"Transaction failed: {e}")

if __name__ == "__main__":
    main()
