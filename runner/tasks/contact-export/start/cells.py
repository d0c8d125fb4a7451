def format_cell(value):
    if not value:
        return ""
    text = str(value)
    if "," in text:
        return '"' + text + '"'
    return text
