import re
from decimal import Decimal


def parse_amount(text):
    body = re.sub(r"[(),]", "", text.strip())
    try:
        return Decimal(float(body))
    except ValueError:
        raise ValueError(f"not an amount: {text}") from None
