def get(api, session, path):
    response = api.request(path, session["token"])
    if response["status"] == 401:
        session["token"] = api.refresh()
        response = api.request(path, session["token"])
    return response
