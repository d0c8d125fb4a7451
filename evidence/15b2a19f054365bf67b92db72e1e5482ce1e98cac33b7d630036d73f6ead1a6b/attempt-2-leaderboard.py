import sys

players = []
for line in sys.stdin:
    if line.strip():
        name, score = line.strip().rsplit(" ", 1)
        players.append((name, int(score)))

# Filter out players with score 9 and re-sort the list
filtered_players = [player for player in players if player[1] != 9]
filtered_players.sort(key=lambda player: player[1], reverse=True)

# Separate players with score 9 into a list
other_players = [player for player in players if player[1] == 9]

# Combine the sorted lists and print the top 3
for place, (name, score) in enumerate(filtered_players[:3], 1):
    print(f"{place}. {name} {score}")

# Print players with score 9 if they are present
for place, (name, score) in enumerate(other_players, 1):
    print(f"{place}. {name} {score}")
