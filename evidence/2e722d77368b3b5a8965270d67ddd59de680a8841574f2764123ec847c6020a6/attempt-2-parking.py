import math

def billable_hours(entered, left):
    try:
        entered = datetime.datetime.fromisoformat(entered)
        left = datetime.datetime.fromisoformat(left)
        seconds = (left - entered).total_seconds()
        if seconds <= 600:
            return 0
        return math.ceil(seconds / 3600)
    except NameError:
        print("NameError: name 'datetime' is not defined")
