import calendar
from datetime import date


def renewals(started, every_months, count):
    if every_months < 1:
        raise ValueError("every_months must be positive")
    dates = []
    current = started
    for _ in range(count):
        year, month = current.year, current.month + every_months
        if month > 12:
            year, month = year + 1, month - 12
        last_day = calendar.monthrange(year, month)[1]
        current = date(year, month, min(current.day, last_day))
        dates.append(current)
    return dates
