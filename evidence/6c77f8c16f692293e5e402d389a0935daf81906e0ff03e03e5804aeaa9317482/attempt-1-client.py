import json
from urllib.request import Request, urlopen


def get_json(url, cache):
    request = Request(url)
    if url in cache:
        request.add_header("If-None-Match", cache[url][0])
    with urlopen(request) as response:
        if response.status == 304:
            return cache[url][1]
        data = json.load(response)
    if "ETag" in response.headers:
        cache[url] = (response.headers["ETag"], data)
    return data


def repair_client(url, cache):
    return get_json(url, cache)


# Example usage:
url = 'https://rates.example/eur'
cache = {}
result = repair_client(url, cache)

if isinstance(result, dict):
    if result['usd'] != 108:
        raise ValueError("Invalid result")
    if len(cache) != 1:
        raise ValueError("Cache is not empty")
else:
    if result.get_content_type() != 'application/json':
        raise ValueError("Invalid content type")
    if result.status_code != 200:
        raise ValueError("Invalid status code")
