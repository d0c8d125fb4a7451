def allocate(total, weights):
    whole = sum(weights)
    if whole == 0 or min(weights) < 0:
        raise ValueError("bad weights")
    return [round(total * weight / whole) for weight in weights]
