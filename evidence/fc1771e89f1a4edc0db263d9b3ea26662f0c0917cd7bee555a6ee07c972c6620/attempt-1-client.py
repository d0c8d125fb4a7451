from decimal import Decimal

def total_paid(api, order_id):
    """
    Returns the total paid in euros, considering only charges that are settled.
    """
    total = Decimal(0)
    for charge in api.charges(order_id):
        if charge["status"] == "settled":
            total += Decimal(charge["euros"])
    return total
