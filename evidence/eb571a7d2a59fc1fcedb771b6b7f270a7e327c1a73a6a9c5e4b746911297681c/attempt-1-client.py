import json
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

BASE = "https://shop.example/categories"


def search(category, text, max_price=None):
    # Remove leading and trailing whitespaces
    category = category.strip()
    text = text.strip()

    # Replace spaces with plus signs
    text = text.replace(' ', '+')

    # Percent-encode the category
    category = quote(category, safe='')

    # Percent-encode the text
    text = quote(text, safe='')

    # Search the URL with the provided parameters
    url = f"{BASE}/{quote(category)}/products?q={quote(text)}&max_price={max_price}"
    try:
        with urlopen(url) as response:
            return json.load(response)["products"]
    except HTTPError as error:
        if error.code == 404:
            return []
        raise
