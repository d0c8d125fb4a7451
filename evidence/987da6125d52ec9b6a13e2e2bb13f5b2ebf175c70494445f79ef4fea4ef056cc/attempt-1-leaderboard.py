import sys

players = []
for line in sys.stdin:
    if line.strip():
        name, score = line.strip().rsplit(" ", 1)
        players.append((name, int(score)))

players.sort(key=lambda player: player[1], reverse=True)
for place, (name, score) in enumerate(players[:3], 1):
    print(f"{place}. {name} {score}")
