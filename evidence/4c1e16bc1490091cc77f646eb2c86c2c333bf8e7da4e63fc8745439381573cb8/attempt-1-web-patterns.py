from urllib.parse import unquote

from web.paths import match

def match(pattern, path):
    wanted, given = match(pattern), match(path)
    if len(wanted) > len(given):
        return None
    params = {}
    for name, part in zip(wanted, given):
        if name.startswith(":"):
            params[name[1:]] = unquote(part)
        elif name != part:
            return None
    return params
