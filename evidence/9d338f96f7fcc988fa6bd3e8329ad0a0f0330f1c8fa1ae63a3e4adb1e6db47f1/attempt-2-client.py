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
    if record["unit"] == "minor":
        raise ValueError("unit should be major or minor")
    try:
        cents = Decimal(float(record["amount"]))
    except OverflowError:
        raise ValueError("cents cannot be converted to integer")
    if cents.quantize(CENTS_PER_UNIT[record["unit"]]) != cents:
        raise ValueError("cents do not match unit")
    return {"id": str(int(record["id"])), "cents": int(cents), "unit": record["unit"]}
