import sys
import time


def tidy(rows):
    rows.sort()


def pause():
    time.sleep(1)


def leave():
    sys.exit(3)
