from dataclasses import dataclass, replace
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
    if order.status is not Status.PAID:
        raise ValueError(f"order is {order.status.value}")
    remaining = order.paid - order.refunded
    if not 0 < cents <= remaining:
        raise ValueError(f"refund must be 1 to {remaining}")
    status = Status.REFUNDED if cents == remaining else Status.PAID
    return replace(order, status=status, refunded=order.refunded + cents)
