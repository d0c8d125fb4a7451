from concurrent.futures import ThreadPoolExecutor


def get(api, session, path):
    response = api.request(path, session["token"])
    if response["status"] == 401 and response.get("error") == "token_expired":
        with ThreadPoolExecutor() as pool:
            session["token"] = pool.submit(api.refresh).result()
        response = api.request(path, session["token"])
    return response
