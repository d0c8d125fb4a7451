from datetime import datetime, time, timedelta

OPENS, CLOSES = time(9), time(17)


def deadline(received, minutes, holidays):
    if minutes <= 0:
        raise ValueError("minutes must be positive")
    remaining = timedelta(minutes=minutes)
    day = received.date()
    while True:
        if day == received.date() or (day.weekday() < 5 and day not in holidays):
            start = max(received, datetime.combine(day, OPENS))
            available = max(datetime.combine(day, CLOSES) - start, timedelta())
            if remaining <= available:
                return start + remaining
            remaining -= available
        day += timedelta(days=1)
