from transactions import transaction


class Store:
    def __init__(self, data):
        self.data = data


def transfer(store, source, target, cents):
    with transaction(store):
        store.data[source]["cents"] -= cents
        store.data[target]["cents"] += cents
