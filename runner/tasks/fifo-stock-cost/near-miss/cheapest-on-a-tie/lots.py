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
    left = []
    for lot in sorted(lots, key=lambda lot: (lot.received, lot.unit_cost)):
        taken = min(units, lot.units) if lot.received <= day else 0
        units -= taken
        cost += taken * lot.unit_cost
        if taken < lot.units:
            left.append(replace(lot, units=lot.units - taken))
    if units > 0:
        raise ValueError(f"short by {units}")
    return cost.quantize(Decimal("0.01"), ROUND_HALF_UP), left
