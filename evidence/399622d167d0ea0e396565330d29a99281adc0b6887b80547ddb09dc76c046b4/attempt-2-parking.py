import math

def billable_hours(entered, left):
    if left < entered:
        raise ValueError("left before entering")

    # Calculate the difference in days, hours, minutes, and seconds
    delta = left - entered

    # Convert days into hours
    days = delta.days
    hours = delta.seconds // 3600
    minutes = (delta.seconds % 3600) // 60

    # Check if the stay is within the grace period
    if minutes <= 10:
        return 0

    # Calculate billable hours, considering whole days
    return math.ceil(hours + days)
