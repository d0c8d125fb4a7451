import json
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

BASE = "https://shop.example/categories"


def search(category, text, max_price=None):
    url = f"{BASE}/{quote(category)}/products?q={quote(text)}&max_price={max_price}"
    try:
        with urlopen(url) as response:
            return json.load(response)["products"]
    except HTTPError as error:
        if error.code == 404:
            return []
        raise
