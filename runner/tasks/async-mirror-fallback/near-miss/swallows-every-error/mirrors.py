async def download(mirrors, path):
    failed = []
    for name, fetch in mirrors.items():
        try:
            data = await fetch(path)
        except Exception:
            failed.append(name)
            continue
        if data is not None:
            return name, data
    if failed:
        raise ConnectionError("unreachable: " + ", ".join(failed))
    raise FileNotFoundError(path)
