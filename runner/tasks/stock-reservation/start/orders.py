from typing import NamedTuple


class Line(NamedTuple):
    sku: str
    quantity: int


class OutOfStock(Exception):
    """Raised with the SKU that ran short."""
