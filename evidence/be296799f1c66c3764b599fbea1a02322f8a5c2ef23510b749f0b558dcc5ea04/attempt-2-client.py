import json
import re
from urllib.request import Request, urlopen
import requests


def list_issues(token):
    url = "https://tracker.example/issues"
    issues = []
    while True:
        headers = {"Authorization": f"Bearer {token}"}
        response = requests.get(url, headers=headers)
        if response.status_code == 200:
            issues.extend(json.loads(response.text))
            link = re.search(r'<([^>]+)>; rel="next"', response.headers.get("Link", ""))
            if link:
                url = link.group(1)
        else:
            raise requests.RequestException(f"Failed to retrieve issues: {response.status_code}")
    return issues
