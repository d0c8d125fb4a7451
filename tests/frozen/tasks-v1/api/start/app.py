class Busy(Exception):
    pass


def first(api):
    return api.fetch(None)


async def push(api):
    await api.send(1)
    await api.send(2)
