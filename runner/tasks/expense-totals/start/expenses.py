import sys

header = sys.stdin.readline().strip().split(",")
totals = {}
for line in sys.stdin:
    row = dict(zip(header, line.strip().split(","), strict=True))
    if row["status"] == "approved":
        category = row["category"] or "other"
        totals[category] = totals.get(category, 0) + int(float(row["amount"]) * 100)

for category in sorted(totals):
    print(f"{category}: {totals[category] / 100:.2f}")
print(f"total: {sum(totals.values()) / 100:.2f}")
