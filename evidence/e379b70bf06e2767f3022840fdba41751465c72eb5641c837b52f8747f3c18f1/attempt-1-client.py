import requests
from requests.api import request

def get(api, session, path):
    token = session["token"]
    response = api.request(path, token)
    if response["status"] >= 400:
        api.refresh()
        response = api.request(path, token)
    return response
