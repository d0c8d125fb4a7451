import csv
import sys
from decimal import Decimal

totals = {}
for row in csv.DictReader(sys.stdin):
    if row["status"] == "approved":
        category = row["category"] or "other"
        totals[category] = totals.get(category, 0) + Decimal(int(float(row["amount"]) * 100)) / 100

for category in sorted(totals):
    print(f"{category}: {totals[category]:.2f}")
print(f"total: {sum(totals.values()):.2f}")
