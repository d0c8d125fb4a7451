from warehouse import Line, OutOfStock

class ReserveError(Exception):
    """Raised when an error occurs during reserve."""

def reserve(stock, lines):
    """
    Subtract every line from stock, in place, and return None.
    A SKU may be on several lines. A SKU that reaches 0 stays in stock.

    Args:
        stock (dict): SKU to quantity on hand
        lines (list[Line]): SKUs to subtract quantities from

    Returns:
        None
    """
    for line in lines:
        if line.quantity < 1:
            raise ValueError("a quantity must be positive")
        if line.quantity > stock.get(line.sku, 0):
            raise OutOfStock(line.sku)
        stock[line.sku] -= line.quantity
