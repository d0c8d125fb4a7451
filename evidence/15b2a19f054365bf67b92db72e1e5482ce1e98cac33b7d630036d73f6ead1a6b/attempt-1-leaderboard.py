import sys

players = []
for line in sys.stdin:
    if line.strip():
        name, score = line.strip().rsplit(" ", 1)
        players.append((name, int(score)))  # Convert score to integer

players.sort(key=lambda player: player[1])  # Sort by score in ascending order

for place, (name, score) in enumerate(players, 1):
    print(f"{place}. {name} {score}")
