async def download(mirrors, path):
    failed = []
    for name, fetch in mirrors.items():
        try:
            pending = await fetch(path)
        except OSError as e:
            failed.append(name)
            await failed_mirror(mirrors, e, name)
            continue
        data = await pending
        if data:
            return name, data
    if failed:
        raise ConnectionError("unreachable: " + ", ".join(failed))
    raise FileNotFoundError(path)

async def failed_mirror(mirrors, result, name):
    if isinstance(result, Exception):
        raise result
    if name in mirrors:
        if isinstance(mirrors[name], types.GeneratorType):
            for error in await mirrors[name](result):
                raise error
        else:
            await failed_mirror(mirrors, result, name)
    else:
        await failed_mirror(mirrors, result, name)
