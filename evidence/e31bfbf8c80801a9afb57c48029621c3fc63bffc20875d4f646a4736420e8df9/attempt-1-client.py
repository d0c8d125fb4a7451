def get(api, session, path):
    token = session["token"]
    response = api.request(path, token)
    if response["status"] >= 400:
        session["token"] = api.refresh()
        response = api.request(path, token)
    return response
