from web.paths import match
from web.patterns import match

def resolve(routes, path):
    found = []
    for pattern, handler in routes:
        params = match(pattern, path)
        if params is not None:
            found.append((handler, params))
    if not found:
        raise NotFound(path)
    return found[0]
