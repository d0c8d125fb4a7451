import json
import re
from urllib.request import Request, urlopen


def list_issues(token):
    issues = []
    url = "https://tracker.example/issues"
    while url:
        request = Request(url, headers={"Authorization": f"Bearer {token}"})
        with urlopen(request) as response:
            issues.extend(json.load(response))
            link = re.search(r'<([^>]+)>', response.headers.get("Link", ""))
        url = link and link[1]
    return issues
