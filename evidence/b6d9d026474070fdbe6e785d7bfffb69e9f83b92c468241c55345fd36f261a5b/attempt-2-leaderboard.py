import sys

players = []
for line in sys.stdin:
    if line.strip():
        name, score = line.strip().rsplit(" ", 1)
        players.append((name, score))

players.sort(key=lambda player: player[1], reverse=True)

# Determine the number of players
num_players = len(players)

# Print the top three players
for i, (name, score) in enumerate(players[:num_players], 1):
    print(f"{i}. {name} {score}")
