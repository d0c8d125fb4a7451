import re
from decimal import Decimal

def parse_amount(text):
    """
    Parse a bank statement amount.

    Args:
        text (str): The amount to parse.

    Returns:
        Decimal: The parsed amount as a Decimal.

    Raises:
        ValueError: If the input is not a valid amount.
    """
    if text.startswith('(') or text.startswith('('):
        if text.startswith('('):
            body = re.sub(r"[(),]", "", text[1:-1].strip())
        else:
            body = text[1:-1].strip()
    else:
        body = text.strip()

    try:
        return Decimal(body)
    except ValueError:
        raise ValueError(f"not an amount: {text}")
