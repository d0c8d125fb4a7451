import time


class RateLimited(Exception):
    """The service is still refusing requests."""


def fetch(api, path):
    retries = 0
    while True:
        response = api.get(path)
        if response["status"] not in (429, 503):
            return response
        time.sleep(2**retries)
        if retries == 3:
            raise RateLimited(path)
        retries += 1
