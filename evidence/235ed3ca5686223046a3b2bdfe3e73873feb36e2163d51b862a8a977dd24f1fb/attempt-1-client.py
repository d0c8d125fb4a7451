import json
import re
from urllib.request import Request, urlopen

def list_issues(token):
    issues = []
    url = "https://tracker.example/issues"
    while True:
        request = Request(url, headers={"Authorization": f"Bearer {token}"})
        try:
            with urlopen(request) as response:
                response_body = response.read()
                if response.getheader("Content-Type") == "application/json":
                    issues.extend(json.loads(response_body))
                else:
                    issues.extend(response.read().decode("utf-8").splitlines())
                link = re.search(r'<([^>]+)>; rel="next"', response.getheader("Link"))
                if link:
                    url = link.group(1)
                else:
                    break
        except HTTPError as http_err:
            if http_err.code == 401:
                CLARIFY: "Invalid token or authentication error"
            else:
                CLARIFY: "An error occurred while making the request"
            raise
    return issues
