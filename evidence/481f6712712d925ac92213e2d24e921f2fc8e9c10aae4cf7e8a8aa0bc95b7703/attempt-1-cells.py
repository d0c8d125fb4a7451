def format_cell(value):
    if not value:
        return ""
    text = str(value)
    if "," in text:
        return '"' + text + '"'
    return text

def format_contact(contact):
    name, city, visits = "", "", 0
    for column in COLUMNS:
        cell = contact.get(column)
        if cell:
            value = format_cell(cell)
            if value:
                name, visits = name + value, visits + 1
    return f"{name},{format_cell(city)},{visits}"

def export(contacts):
    rows = [COLUMNS] + [[format_contact(contact) for contact in contacts]]
    return "\r\n".join(map(format_cell, rows))
