from dataclasses import dataclass
from enum import Enum

class Status(Enum):
    PENDING = "pending"
    PAID = "paid"
    REFUNDED = "refunded"

@dataclass
class Order:
    status: Status
    paid: int
    refunded: int


def refund(order, cents):
    if order.status != Status.PAID:
        raise ValueError(f"order is {order.status.value}")
    if not 0 < cents <= order.paid:
        raise ValueError(f"refund must be 1 to {order.paid}")
    status = Status.REFUNDED if cents == order.paid else Status.PAID
    return Order(status, order.paid - cents, cents)
