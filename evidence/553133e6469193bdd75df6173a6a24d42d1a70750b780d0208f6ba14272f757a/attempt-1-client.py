import json
import re
from urllib.request import Request, urlopen
from base64 import b64encode

def list_issues(token):
    """
    Retrieves a list of issues from the tracker API.

    Args:
        token (str): The authentication token.

    Returns:
        list: A list of issues.
    """
    if not isinstance(token, str) or not token.strip():
        raise CLARIFY("Invalid token: empty or not a string.")

    url = f"https://tracker.example/issues"
    headers = {"Authorization": f"Bearer {token}"}
    issues = []

    while True:
        request = Request(url, headers=headers)
        with urlopen(request) as response:
            data = json.load(response)
            if "link" in data:
                link = re.fullmatch(r'<([^>]+)>; rel="next"', data["link"])
                if link:
                    url = link.group(1)
                    issues.extend(json.load(urlopen(Request(url, headers=headers))))
            else:
                issues.extend(json.load(response))
                break

    return issues
