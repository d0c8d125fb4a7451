from urllib.request import Request, urlopen


def send(url, body=None, **headers):
    return urlopen(Request(url, body, headers)).read()
