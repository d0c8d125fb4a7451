from dataclasses import dataclass, replace
from datetime import date
from decimal import ROUND_HALF_UP, Decimal


@dataclass
class Lot:
    received: date
    units: int
    unit_cost: Decimal


def sell(lots, units, day):
    cost = Decimal(0)
    for lot in lots:
        taken = min(units, lot.units)
        units -= taken
        cost += round(taken * lot.unit_cost, 2)
        lot.units -= taken
    if units > 0:
        raise ValueError(f"short by {units}")
    return cost, [lot for lot in lots if lot.units]
