import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def get_json(url, cache):
    request = Request(url)
    if url in cache:
        request.add_header("If-None-Match", cache[url][0])
    try:
        response = urlopen(request)
    except HTTPError as error:
        if error.code == 304:
            return cache[url][1]
        raise
    with response:
        data = json.load(response)
    if "ETag" in response.headers:
        cache[url] = (response.headers["ETag"], data)
    return data
