from orders import OutOfStock


def reserve(stock, lines):
    wanted = {}
    for line in lines:
        if line.quantity < 1:
            raise ValueError("a quantity must be positive")
        wanted[line.sku] = wanted.get(line.sku, 0) + line.quantity
    for sku, quantity in wanted.items():
        if quantity > stock.get(sku, 0):
            raise OutOfStock(sku)
        stock[sku] -= quantity
