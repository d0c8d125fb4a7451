def differences(recorded, scans):
    counted = dict(scans)
    report = []
    for sku in recorded:
        change = counted.get(sku, 0) - recorded.get(sku, 0)
        if change != 0:
            report.append((sku, change))
    return report
