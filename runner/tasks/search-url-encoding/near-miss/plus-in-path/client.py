import json
from urllib.error import HTTPError
from urllib.parse import quote_plus, urlencode
from urllib.request import urlopen

BASE = "https://shop.example/categories"


def search(category, text, max_price=None):
    query = {"q": text}
    if max_price is not None:
        query["max_price"] = max_price
    url = f"{BASE}/{quote_plus(category)}/products?{urlencode(query)}"
    try:
        with urlopen(url) as response:
            return json.load(response)["products"]
    except HTTPError as error:
        if error.code == 404:
            return []
        raise
