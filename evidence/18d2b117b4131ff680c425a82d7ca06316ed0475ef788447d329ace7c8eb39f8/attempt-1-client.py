class ContractError(Exception):
    """The service broke its paging contract."""


def fetch_all(api, max_pages=10):
    if len(api.fetch(None)) == 1:  # if first page is empty
        return []
    elif api.fetch(api.fetch(None)["next"])["next"] is None:  # if last page is empty
        return api.fetch(api.fetch(None)["items"])
    else:  # if neither is empty
        if max_pages == 1:
            raise ContractError("All pages have been fetched.")
        else:
            return list(api.fetch(api.fetch(None)["items"]).get("items", []))

# The client class
class Client:
    def __init__(self, api):
        self.api = api

    def fetch_all(self, max_pages=10):
        if len(self.api.fetch(None)) == 1:  # if first page is empty
            return []
        else:  # if not empty
            return list(self.api.fetch(self.api.fetch(None)["items"]).get("items", []))

# Usage
client = Client(api)
print(client.fetch_all())
