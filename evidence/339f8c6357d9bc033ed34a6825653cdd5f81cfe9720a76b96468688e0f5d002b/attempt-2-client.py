from decimal import Decimal, getcontext

CENTS_PER_UNIT = {"major": 100, "minor": 1}

getcontext().prec = 20

def load_invoice(api, invoice_id):
    """
    Loads an invoice record from the invoice API.

    Args:
    api (InvoiceAPI): The invoice API object.
    invoice_id (str): The ID of the invoice to load.

    Returns:
    dict: The loaded invoice record.
    """
    record = api.invoice(invoice_id)
    unit = record.get("unit", "major")
    if unit not in CENTS_PER_UNIT:
        raise ValueError("Unknown unit: {unit}")

    if record.get("amount") in CENTS_PER_UNIT[unit]:
        cents = Decimal(float(record["amount"]) * CENTS_PER_UNIT[unit])
    else:
        raise ValueError("Invalid amount for unit: {unit}")

    if record.get("amount") == "0":
        amount = Decimal(0)
    else:
        amount = Decimal(float(record["amount"]) * CENTS_PER_UNIT[unit])
    return {"id": str(int(record["id"])), "amount": str(amount), "unit": record["unit"]}

