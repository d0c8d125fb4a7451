def unique_name(name, taken):
    if name not in taken:
        return name
    dot = name.rfind(".")
    stem, extension = (name[:dot], name[dot:]) if dot > 0 else (name, "")
    copies = [other for other in taken if other.startswith(stem)]
    return f"{stem} ({len(copies) + 1}){extension}"
