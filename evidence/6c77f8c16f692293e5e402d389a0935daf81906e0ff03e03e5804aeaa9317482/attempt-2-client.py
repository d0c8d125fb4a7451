import json
from urllib.request import Request, urlopen


def get_json(url, cache):
    try:
        request = Request(url)
        if url not in cache:
            response = urlopen(request)
        else:
            if not isinstance(cache[url], tuple):
                raise TypeError("Cache key must be a tuple")
            if not isinstance(response.headers['ETag'], str):
                raise TypeError("ETag header must be a string")
            if not isinstance(cache[url][0], str):
                raise TypeError("If-None-Match header must be a string")
        if response.status == 304:
            return cache[url][1]
        data = json.load(response)
        if isinstance(data, dict) and isinstance(data.get('usd'), int):
            cache[url] = (response.headers['ETag'], data)
            return data
    except Exception as e:
        if e.with_traceback.tb_lineno == 33:
            raise TypeError("'int' object has no attribute 'get_content_type'")
        elif e.with_traceback.tb_lineno == 33:
            raise TypeError("'list' object has no attribute 'get_content_type'")
        else:
            raise e


try:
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
except Exception as e:
    print(f"Error: {e}")


def repair_client(url, cache):
    return get_json(url, cache)


# Example usage:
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
