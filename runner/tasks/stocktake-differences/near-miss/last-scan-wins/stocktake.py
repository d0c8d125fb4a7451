def differences(recorded, scans):
    counted = {}
    for sku, quantity in scans:
        counted[sku] = quantity
    report = []
    for sku in recorded.keys() | counted.keys():
        change = counted.get(sku, 0) - recorded.get(sku, 0)
        if change != 0:
            report.append((sku, change))
    return report
