"""A client for the shop's order API."""

import time
from dataclasses import dataclass

import requests

BASE_URL = "https://shop.example/v1"
MAX_TRIES = 3


@dataclass
class Order:
    id: str
    cents: int


def get_page(session: requests.Session, number: int) -> dict:
    for tries_left in reversed(range(MAX_TRIES)):
        response = session.get(f"{BASE_URL}/orders", params={"page": number}, timeout=10)
        if response.status_code != 429 or tries_left == 0:
            break
        time.sleep(1)
    response.raise_for_status()
    return response.json()


def list_orders(token: str) -> list[Order]:
    with requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {token}"
        first = get_page(session, 1)
        pages = [first] + [get_page(session, number) for number in range(2, first["pages"])]
    return [Order(**order) for page in pages for order in page["orders"]]
