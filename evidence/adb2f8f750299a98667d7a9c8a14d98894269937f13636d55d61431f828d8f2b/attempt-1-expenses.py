import csv

header = next(csv.reader(sys.stdin))
totals = {}
for row in csv.reader(sys.stdin):
    row = dict(zip(header, row))
    if row["status"] == "approved":
        category = row["category"] if row["category"] else "other"
        totals[category] = totals.get(category, 0) + int(float(row["amount"]) * 100)

for category in sorted(totals):
    print(f"{category}: {totals[category] / 100:.2f}")
print(f"total: {sum(totals.values()) / 100:.2f}")
