def unique_name(name, taken):
    used = {other for other in taken}
    dot = name.rfind(".")
    stem, extension = (name[:dot], name[dot:]) if dot > 0 else (name, "")
    candidate = name
    number = 2
    while candidate in used:
        candidate = f"{stem} ({number}){extension}"
        number += 1
    return candidate
