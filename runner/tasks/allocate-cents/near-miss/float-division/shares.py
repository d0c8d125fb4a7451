def allocate(total, weights):
    whole = sum(weights)
    if whole == 0 or min(weights) < 0:
        raise ValueError("bad weights")
    if total < 0:
        return [-share for share in allocate(-total, weights)]
    shares = [int(total * weight / whole) for weight in weights]
    by_loss = sorted(range(len(weights)), key=lambda index: -(total * weights[index] % whole))
    for index in by_loss[:total - sum(shares)]:
        shares[index] += 1
    return shares
