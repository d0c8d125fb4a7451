import csv


def total():
    with open("prices.csv", newline="") as file:
        return sum(int(row.get("cents", 0)) for row in csv.DictReader(file))
