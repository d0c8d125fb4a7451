def format_cell(value):
    if not value:
        return ""
    text = str(value)
    if "," in text:
        return '"' + text + '"'
    return text

def format_column(column):
    column_values = [format_cell(value) for value in column]
    return column_values

def export(contacts):
    rows = []
    for contact in contacts:
        for column in COLUMNS:
            if contact.get(column):
                rows.append(format_column(contact.get(column)))
            else:
                rows.append("")
    return "".join(rows)
