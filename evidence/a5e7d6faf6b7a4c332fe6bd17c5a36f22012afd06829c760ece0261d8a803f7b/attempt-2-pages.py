import sys

page_count = int(sys.stdin.readline())
pages = set()
for part in sys.stdin.readline().split(","):
    ends = part.split("-")
    first, last = int(ends[0]), int(ends[-1])
    pages.update(range(first, last + 1))  # Include both ends of the range

wanted = [str(page) for page in sorted(pages) if 1 <= page <= page_count]
print(" ".join(wanted) or "none")
