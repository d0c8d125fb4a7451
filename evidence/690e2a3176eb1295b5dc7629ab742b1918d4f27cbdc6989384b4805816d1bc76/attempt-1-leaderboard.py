import sys

players = []
for line in sys.stdin:
    if line.strip():
        name, score = line.strip().rsplit(" ", 1)
        players.append((name, score))

# Sort players based on their scores in descending order
players.sort(key=lambda player: player[1], reverse=True)

# Initialize a dictionary to keep track of the number of players with the same score
score_count = {}

# Iterate through the sorted list to group players by their scores
for i, (name, score) in enumerate(players):
    if score in score_count:
        score_count[score].append((name, i))
    else:
        score_count[score] = [(name, i)]

# Print the ranked list
for score, player_list in score_count.items():
    print(f"{sum(player[1] for player in player_list)} . {', '.join(player[0] for player in player_list)} {score}")
