import math

def billable_hours(entered, left):
    if left < entered:
        raise ValueError("left before entering")

    # Convert entered and left to datetime objects
    entered = datetime.datetime.fromisoformat(entered)
    left = datetime.datetime.fromisoformat(left)

    # Calculate the difference in seconds
    seconds = (left - entered).total_seconds()

    # Adjust for grace period
    if seconds <= 100:
        return 0

    # Calculate the number of whole days
    days = math.floor(seconds / 86400)

    # Adjust for remaining hours
    if seconds - days * 86400 <= 600:
        return 0

    # Return the total hours
    return math.ceil(seconds / 3600)
