from datetime import datetime, time, timedelta

OPENS, CLOSES = time(9), time(17)


def deadline(received, minutes, holidays):
    if minutes <= 0:
        raise ValueError("minutes must be positive")
    due = received + timedelta(minutes=minutes)
    closing = datetime.combine(received.date(), CLOSES)
    if due >= closing:
        due = datetime.combine(received.date() + timedelta(days=1), OPENS) + (due - closing)
    while due.weekday() > 5 or due in holidays:
        due += timedelta(days=1)
    return due
