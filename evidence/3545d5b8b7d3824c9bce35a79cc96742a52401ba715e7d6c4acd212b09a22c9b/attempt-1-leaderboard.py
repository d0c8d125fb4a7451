import sys

players = []
for line in sys.stdin:
    if line.strip():
        name, score = line.strip().rsplit(" ", 1)
        players.append((name, int(score)))

players.sort(key=lambda player: player[1], reverse=True)

if len(players) >= 3:
    print("1. {} {}\n2. {} {}\n3. {} {}\n".format(players[0][0], players[0][1], players[1][0], players[1][1], players[2][0], players[2][1]))
elif len(players) == 2:
    print("1. {} {}\n2. {} {}\n".format(players[0][0], players[0][1], players[1][0], players[1][1]))
else:
    print("1. {} {}\n".format(players[0][0], players[0][1]))
