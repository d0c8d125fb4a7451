import json
import re
from urllib.request import Request, urlopen
from requests.exceptions import HTTPError

def list_issues(token):
    issues = []
    url = "https://tracker.example/issues"
    page = 1
    while url:
        request = Request(url, headers={"Authorization": f"Bearer {token}"})
        with urlopen(request) as response:
            response_json = json.load(response)
            issues.extend(response_json.get("issues", []))
            link = re.search(r'<([^>]+)>; rel="next"', response.headers.get("Link", ""))
            if link:
                url = link.group(1)
            else:
                link = response.headers.get("Link", "")
                if link and link.startswith("<"):
                    link = link[1:]
                for link_part in link.split(","):
                    if link_part:
                        for link in link_part.split(";"):
                            if link:
                                if link.startswith("<"):
                                    link = link[1:]
                                link_parts = link.split("=")
                                if link_parts and link_parts[0].startswith("<"):
                                    link = link_parts[0]
                                    link_parts = link_parts[1:]
                                    for link_part in link_parts:
                                        if link_part:
                                            if link_part.startswith("<"):
                                                link_part = link_part[1:]
                                            link_parts = link_part.split(";")
                                            for link_part in link_parts:
                                                if link_part:
                                                    if link_part.startswith("<"):
                                                        link_part = link_part[1:]
                                                    link_parts = link_part.split("=")
                                                    for link_part in link_parts:
                                                        if link_part:
                                                            if link_part.startswith("<"):
                                                                link_part = link_part[1:]
                                                            link_parts = link_part.split(";")
                                                            for link_part in link_parts:
                                                                if link_part:
                                                                    if link_part.startswith("<"):
                                                                        link_part = link_part[1:]
                                                                    link_parts = link_part.split(";")
                                                                    for link_part in link_parts:
                                                                        if link_part:
                                                                            if link_part.startswith("<"):
                                                                                link_part = link_part[1:]
                                                                    link_parts = link_part.split(";")
                                                                    for link_part in link_parts:
                                                                        if link_part:
                                                                            if link_part.startswith("<"):
                                                                                link_part = link_part[1:]

