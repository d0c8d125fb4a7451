import csv
import sys
from decimal import Decimal

totals = {}
for row in csv.DictReader(sys.stdin):
    if row["status"] == "approved":
        category = row["category"] or "other"
        totals[category] = totals.get(category, 0) + Decimal(row["amount"])

for category in sorted(totals):
    if totals[category]:
        print(f"{category}: {totals[category]:.2f}")
print(f"total: {sum(totals.values()):.2f}")
