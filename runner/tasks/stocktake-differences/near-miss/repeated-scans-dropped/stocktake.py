def differences(recorded, scans):
    counted = {}
    for sku, quantity in set(scans):
        counted[sku] = counted.get(sku, 0) + quantity
    report = []
    for sku in recorded.keys() | counted.keys():
        change = counted.get(sku, 0) - recorded.get(sku, 0)
        if change != 0:
            report.append((sku, change))
    return report
