import re
import sys

TAG = re.compile(r"v?(\d+)\.(\d+)\.(\d+)(?:-([0-9a-z]+(?:\.[0-9a-z]+)*))?(?:\+[0-9a-z.]+)?")


def precedence(tag):
    *numbers, suffix = TAG.fullmatch(tag).groups()
    parts = suffix.split(".") if suffix else []
    ranks = [int(part) if part.isdigit() else part for part in parts]
    return [int(number) for number in numbers], suffix is None, ranks


tags = [tag for tag in sys.stdin.read().split() if TAG.fullmatch(tag)]
for tag in sorted(tags, key=precedence):
    print(tag)
