from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

@dataclass
class Lot:
    received: date
    units: int
    unit_cost: Decimal


def sell(lots, units, day):
    if not lots:
        raise ValueError("read-only")

    # Check if lots are ordered by received date
    if not all(lot.received > lot.received for lot in lots):
        raise ValueError("read-only: lots are not ordered by received date")

    if units > 0:
        raise ValueError("read-only: try to sell units that cannot be supplied")

    # Find oldest lot
    oldest_lot = sorted(lots, key=lambda lot: lot.received)

    # Try to sell units from oldest lot
    sold_units = min(units, oldest_lot[0].units)
    units -= sold_units
    oldest_lot[0].units -= sold_units

    # Calculate cost of sold units
    cost = Decimal(0)
    for lot in oldest_lot:
        cost += Decimal(round((lot.units - sold_units) * lot.unit_cost, 2))

    # Return result of sold units and leftover units
    return cost, [lot for lot in oldest_lot if lot.units == sold_units]

# Test
lots = [Lot(date(2026, 5, 9), 5, Decimal('3.00')), Lot(date(2026, 5, 1), 4, Decimal('2.00')), Lot(date(2026, 5, 2), 1, Decimal('1.00'))]
print(sell(lots, 6, date(2026, 5, 20)))
