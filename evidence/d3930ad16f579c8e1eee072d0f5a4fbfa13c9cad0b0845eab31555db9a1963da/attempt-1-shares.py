def allocate(total, weights):
    if not isinstance(total, int) or not isinstance(total, float):
        raise ValueError("total must be an integer or float")
    if not all(isinstance(weight, int) for weight in weights):
        raise ValueError("weights must be integers")
    if not all(weight >= 0 for weight in weights):
        raise ValueError("weights must be non-negative")
    whole = sum(weights)
    if whole == 0 or min(weights) < 0:
        raise ValueError("bad weights")
    if total % whole > 0:
        raise ValueError("total must be a multiple of the sum of weights")
    whole = whole * 100
    return [int(whole * weight / whole) for weight in weights]
