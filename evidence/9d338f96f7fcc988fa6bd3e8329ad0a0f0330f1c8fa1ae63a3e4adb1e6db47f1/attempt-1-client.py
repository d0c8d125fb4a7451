from decimal import Decimal

CENTS_PER_UNIT = {"major": 100, "minor": 1}

def load_invoice(api, invoice_id):
    """
    Loads the invoice information and returns it as a dictionary.
    
    Args:
    api (client): The client object used to query the invoice service.
    invoice_id (str): The ID of the invoice to load.
    
    Returns:
    dict: A dictionary containing the invoice information, where the keys are "id", "cents", and "unit".
    """
    record = api.invoice(invoice_id)
    unit = record.get("unit", "major")
    cents = Decimal(float(record["amount"]) * CENTS_PER_UNIT[unit])
    return {"id": str(int(record["id"])), "cents": int(cents), "unit": unit}
