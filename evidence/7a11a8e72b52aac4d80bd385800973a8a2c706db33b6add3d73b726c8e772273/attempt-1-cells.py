from cells import format_cell

def format_cell(value):
    if not value:
        return ""
    text = str(value)
    if "," in text:
        return '"' + text + '"'
    return text

def format_column(column):
    return [format_cell(row[column]) for row in [format_cell(contact.get(column)) for contact in contacts]]

def export(contacts):
    rows = [COLUMNS] + format_column(range(len(COLUMNS)))
    return "\r\n".join("".join(format_cell(row) for row in rows) for _ in range(len(rows) - 1))
