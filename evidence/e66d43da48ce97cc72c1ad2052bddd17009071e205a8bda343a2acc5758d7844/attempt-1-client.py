import time

class Client:
    def __init__(self, api):
        self.api = api

    def fetch(self, path):
        retries = 0
        while True:
            response = self.api.get(path)
            if response["status"] not in (429, 503):
                return response
            retry_after = response["headers"]["Retry-After"]
            if int(retry_after) > 60:
                raise RateLimited(path)
            time.sleep(int(retry_after))
            retries += 1
            if retries == 3:
                raise RateLimited(path)


class RateLimited(Exception):
    """The service is still refusing requests."""


def fetch(api, path):
    api.get(path)


# Example usage
client = Client(api)
stock_api = Client.fetch("/stock")
