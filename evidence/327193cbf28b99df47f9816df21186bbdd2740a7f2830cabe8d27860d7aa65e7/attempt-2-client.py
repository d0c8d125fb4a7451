import time


class RateLimited(Exception):
    """The service is still refusing requests."""


class InvalidRetryAfterError(Exception):
    """Invalid Retry-After value."""


def fetch(api, path):
    """
    Retry the API call until it succeeds or reaches the maximum allowed number of retries.

    Args:
        api (requests.Session): The API session.
        path (str): The API endpoint.

    Returns:
        dict: The response from the API.
    """
    retries = 0
    while True:
        try:
            response = api.get(path)
            if response["status"] not in (429, 503):
                return response
            retry_after = int(response.get("headers", {}).get("Retry-After"))
            if retry_after >= 60:
                break
            else:
                retries += 1
                time.sleep(1)
        except TimeoutError:
            raise TimeoutError("Request timed out")
        except Exception as e:
            raise e
        if retries == 3:
            raise RateLimited(path)
        retries += 1


class Client:
    def __init__(self, api):
        self.api = api

    def fetch(self, path):
        """
        Retry the API call until it succeeds or reaches the maximum allowed number of retries.

        Args:
            path (str): The API endpoint.

        Returns:
            dict: The response from the API.
        """
        return fetch(self.api, path)


# Example usage:
if __name__ == "__main__":
    api = Client("https://api.example.com")
    try:
        response = api.fetch("/stock")
        print(response)
    except Exception as e:
        print(f"API error: {e}")
