from decimal import Decimal

def total_paid(api, order_id):
    """
    Returns the total paid in euros for the given order.
    """
    total = Decimal(0)
    for charge in api.charges(order_id):
        if charge["status"] == "settled":
            total += Decimal(charge["euros"])
    return total
