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
