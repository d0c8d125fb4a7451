import calendar
from datetime import date


def renewals(started, every_months, count):
    if every_months < 1:
        raise ValueError("every_months must be positive")
    dates = []
    for number in range(1, count + 1):
        years, month_index = divmod(started.month - 1 + number * every_months, 12)
        year, month = started.year + years, month_index + 1
        last_day = calendar.monthrange(started.year, month)[1]
        dates.append(date(year, month, min(started.day, last_day)))
    return dates
