from decimal import Decimal

CENTS_PER_UNIT = {"major": 100, "minor": 1}


def load_invoice(api, invoice_id):
    record = api.invoice(invoice_id)
    unit = record.get("unit")
    if unit not in CENTS_PER_UNIT:
        raise ValueError("missing or unknown unit")
    cents = Decimal(record["amount"]) * CENTS_PER_UNIT[unit]
    if not cents.is_finite() or cents != int(cents):
        raise ValueError("not a whole number of cents")
    return {"id": record["id"], "cents": int(cents)}
