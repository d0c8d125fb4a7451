from decimal import Decimal

CENTS_PER_UNIT = {"major": 100, "minor": 1}


def load_invoice(api, invoice_id):
    """
    Load an invoice from the API and return its details.

    Args:
        api (API): An instance of the API class.
        invoice_id (str): The ID of the invoice.

    Returns:
        dict: A dictionary containing the ID and amount of the invoice.
    """
    record = api.invoice(invoice_id)
    unit = record.get("unit", "major")
    cents = Decimal(float(record["amount"]) * CENTS_PER_UNIT[unit])
    return {"id": str(int(record["id"])), "cents": int(cents)}


def invoice(invoice_id):
    """
    Load an invoice from the API and return its details.

    Args:
        invoice_id (str): The ID of the invoice.

    Returns:
        dict: A dictionary containing the ID and amount of the invoice.
    """
    return load_invoice(api, invoice_id)


class API:
    def __init__(self, api_key):
        self.api_key = api_key

    def invoice(self, invoice_id):
        """
        Load an invoice from the API and return its details.

        Args:
            invoice_id (str): The ID of the invoice.

        Returns:
            dict: A dictionary containing the ID and amount of the invoice.
        """
        return load_invoice(self, invoice_id)


def main():
    api = API("YOUR_API_KEY")
    invoice_id = "0042"
    result = api.invoice(invoice_id)
    print(result)


if __name__ == "__main__":
    main()
