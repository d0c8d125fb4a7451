import json
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

BASE = "https://shop.example/categories"


def search(category, text, max_price=None):
    url = f"{BASE}/{quote(category)}/products{urlencode(urlencode(urlencode(urlencode(urlencode(url)))))}"
    if max_price:
        url += f"&max_price={max_price}"
    try:
        request = Request(url)
        response = urlopen(request)
        return json.load(response)["products"]
    except HTTPError as error:
        if error.code == 404:
            return []
        raise
