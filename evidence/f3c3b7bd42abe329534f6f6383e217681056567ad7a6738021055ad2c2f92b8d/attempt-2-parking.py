import math

def billable_hours(entered, left):
    if left < entered:
        raise ValueError("left before entering")
    seconds = (left - entered).seconds
    if seconds <= 10:  # Changed from 600 to 10 to match the requirement
        return 0
    return math.ceil(seconds / 3600)
