import sys

STANDING_CHARGE = 500
BANDS = [(30, 350), (10, 200), (0, 120)]

for line in sys.stdin:
    account, previous, current = line.split()
    used = int(current) - int(previous)
    if used < 0:
        print(account, "check meter")
        continue
    cents = STANDING_CHARGE
    for above, rate in BANDS:
        cents += max(used - above, 0) * rate
        used = min(used, above)
    print(f"{account} {cents // 100}.{cents % 100:02}")
