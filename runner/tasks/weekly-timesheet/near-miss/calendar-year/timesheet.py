import sys
from datetime import date


def to_minutes(clock):
    hours, minutes = clock.split(":")
    return int(hours) * 60 + int(minutes)


weeks = {}
for line in sys.stdin:
    day, start, end = line.split()
    year, week = int(day[:4]), date.fromisoformat(day).isocalendar().week
    worked = (to_minutes(end) - to_minutes(start)) % (24 * 60)
    weeks[year, week] = weeks.get((year, week), 0) + worked

for (year, week), worked in sorted(weeks.items()):
    print(f"{year}-W{week:02} {worked // 60}:{worked % 60:02}")
