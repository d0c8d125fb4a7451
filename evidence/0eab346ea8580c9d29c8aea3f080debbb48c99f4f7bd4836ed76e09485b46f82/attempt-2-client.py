from decimal import Decimal

def total_paid(api, order_id):
    total = Decimal(0)
    for charge in api.charges(order_id):
        if charge["status"] == "settled":
            total += Decimal(charge["amount"])
    return total
