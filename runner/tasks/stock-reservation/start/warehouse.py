from orders import OutOfStock


def reserve(stock, lines):
    for line in lines:
        if line.quantity < 1:
            raise ValueError("a quantity must be positive")
        if line.quantity > stock.get(line.sku, 0):
            raise OutOfStock(line.sku)
        stock[line.sku] -= line.quantity
