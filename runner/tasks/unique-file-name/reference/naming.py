def unique_name(name, taken):
    used = {other.lower() for other in taken}
    dot = name.rfind(".")
    stem, extension = (name[:dot], name[dot:]) if dot > 0 else (name, "")
    candidate = name
    number = 2
    while candidate.lower() in used:
        candidate = f"{stem} ({number}){extension}"
        number += 1
    return candidate
