class Cart:
    def __init__(self, items=[]):
        self.items = items

    def add(self, item):
        if item not in PRICES:
            raise KeyError(item)
        self.items.append(item)

    def total(self):
        return sum(PRICES[item] for item in self.items)

    def __repr__(self):
        return f"Cart({', '.join(self.items)})"
