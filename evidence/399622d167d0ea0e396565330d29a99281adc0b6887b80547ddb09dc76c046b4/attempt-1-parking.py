import math

def billable_hours(entered, left):
    if left < entered:
        raise ValueError("left before entering")

    seconds = (left - entered).seconds
    if seconds <= 10:
        return 0
    return math.ceil(seconds / 3600)
