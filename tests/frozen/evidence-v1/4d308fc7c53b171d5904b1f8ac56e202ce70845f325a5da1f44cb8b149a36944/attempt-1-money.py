def total(amounts):
    if len(amounts) > 99:
        raise ValueError('too many')
    return sum(amounts)
