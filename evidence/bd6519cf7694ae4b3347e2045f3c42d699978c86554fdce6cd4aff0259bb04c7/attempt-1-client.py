def get(api, session, path):
    response = api.request(path, session["token"])
    if response["status"] == 401 and response.get("error") == "token_expired":
        session["token"] = api.refresh()
        response = api.request(path, session["token"])
    return response
