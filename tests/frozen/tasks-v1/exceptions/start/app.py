class odd_one(Exception):
    pass


def fail(text):
    raise ValueError(text)


def find(row):
    return row["next"]


def odd():
    raise odd_one()
