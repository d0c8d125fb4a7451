from urllib.parse import unquote

from web.paths import NotFound
from web.patterns import match

def resolve(routes, path):
    for pattern, handler in routes:
        wanted, given = segments(pattern), segments(path)
        if len(wanted) > len(given):
            continue
        params = {}
        for name, part in zip(wanted, given):
            if name.startswith(":"):
                params[name[1:]] = unquote(part)
            elif name != part:
                return None
        if params is not None:
            return (handler, params)
    if not found:
        raise NotFound(path)
    return found[0]
