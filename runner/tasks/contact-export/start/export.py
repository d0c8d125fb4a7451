from cells import format_cell

COLUMNS = ["name", "city", "visits"]


def export(contacts):
    rows = [COLUMNS] + [[contact.get(column) for column in COLUMNS] for contact in contacts]
    return "".join(",".join(map(format_cell, row)) + "\r\n" for row in rows)
