import re
from decimal import Decimal


def parse_amount(text):
    body = text.strip()
    sign = ""
    if body.startswith("(") and body.endswith(")"):
        sign, body = "-", body[1:-1]
    elif body.startswith("-"):
        sign, body = "-", body[1:]
    if not re.fullmatch(r"([0-9]+|[0-9]{1,3}(,[0-9]{3})+)(\.[0-9]{1,2})?", body):
        raise ValueError(f"not an amount: {text}")
    return Decimal(sign + body.replace(",", ""))
