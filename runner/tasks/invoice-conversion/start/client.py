from decimal import Decimal

CENTS_PER_UNIT = {"major": 100, "minor": 1}


def load_invoice(api, invoice_id):
    record = api.invoice(invoice_id)
    unit = record.get("unit", "major")
    cents = Decimal(float(record["amount"]) * CENTS_PER_UNIT[unit])
    return {"id": str(int(record["id"])), "cents": int(cents)}
