import sys

players = []
for line in sys.stdin:
    if line.strip():
        name, score_str = line.strip().rsplit(" ", 1)
        score = int(score_str)
        players.append((name, score))

# Handle the case where there's only one player
if len(players) <= 1:
    for name, score in players:
        print(f"1. {name} {score}")
else:
    players.sort(key=lambda player: player[1], reverse=True)
    for place, (name, score) in enumerate(players[:3], 1):
        print(f"{place}. {name} {score}")
