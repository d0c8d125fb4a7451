import re

def render(template, values):
    text = template
    for name, value in values.items():
        if value:
            text = re.sub(r"\$\{" + name + r"(\|[^}]*)?\}", lambda found: str(value), text)
    text = re.sub(r"\$\{\w+\|([^}]*)\}", r"\1", text)
    missing = re.findall(r"\$\{(\w+)\}", text)
    if missing:
        raise ValueError("missing: " + ", ".join(missing))
    return text.replace("$$", "$$")
