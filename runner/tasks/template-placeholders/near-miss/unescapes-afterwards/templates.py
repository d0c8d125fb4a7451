import re


def render(template, values):
    missing = set()

    def fill(found):
        name, default = found.groups()
        if values.get(name) is not None:
            return str(values[name])
        if default is None:
            missing.add(name)
        return default or ""

    text = re.sub(r"(?<!\$)\$\{(\w+)(?:\|([^}]*))?\}", fill, template)
    if missing:
        raise ValueError("missing: " + ", ".join(sorted(missing)))
    return text.replace("$$", "$")
