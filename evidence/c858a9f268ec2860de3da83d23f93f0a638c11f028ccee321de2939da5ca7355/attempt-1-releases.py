import re

TAG = re.compile(r"v?(\d+)\.(\d+)\.(\d+)(?:-([0-9a-z]+(?:\.[0-9a-z]+)*))?(?:\+[0-9a-z.]+)?")


def precedence(tag):
    *numbers, suffix = TAG.fullmatch(tag).groups()
    return [int(number) for number in numbers], suffix or "", tag


tags = [tag for tag in sys.stdin.read().split() if TAG.fullmatch(tag)]
for tag in sorted(tags, key=precedence):
    print(tag)


# CLARIFY:
# The function `precedence` returns a tuple of numbers and suffix.
# The function `precedence` does not handle the case where the numbers are equal.
# The function `precedence` does not handle the case where the suffix is empty.
# The function `precedence` does not handle the case where the suffix does not end with a dot.
# The function `precedence` does not handle the case where the suffix does not match the numbers.
# The function `precedence` does not handle the case where the tag does not end with a dot.
# The function `precedence` does not handle the case where the tag does not have a leading "v" or "+".
# The function `precedence` does not handle the case where there are leading or trailing spaces.
