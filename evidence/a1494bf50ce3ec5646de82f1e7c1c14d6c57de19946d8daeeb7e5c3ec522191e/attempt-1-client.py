from decimal import Decimal, localcontext
from client import charges

def total_paid(api, order_id):
    with localcontext() as ctx:
        ctx.prec = 20
        total = Decimal(0)
        for charge in charges(order_id):
            if charge["status"] == "settled":
                total += Decimal(charge["euros"])
        return total
