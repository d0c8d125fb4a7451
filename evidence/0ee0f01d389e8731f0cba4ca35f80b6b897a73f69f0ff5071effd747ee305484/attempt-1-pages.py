import sys

page_count = int(sys.stdin.readline())
pages = set()
for part in sys.stdin.readline().split(","):
    ends = part.split("-")
    first, last = int(ends[0]), int(ends[-1])

    # Ensure first page is not less than 1
    if first < 1:
        first = 1

    # Ensure last page is not greater than page count
    if last > page_count:
        last = page_count

    # Update the range considering bounds and backward requirement
    pages.update(range(first, last + 1))

wanted = [str(page) for page in sorted(pages) if 1 <= page <= page_count]
print(" ".join(wanted) or "none")
