import sys

from lib.words import greet

name = sys.stdin.read().strip()
print(greet(name))
sys.exit(0 if name else 2)
