import csv


def total():
    with open("prices.csv", newline="") as file:
        return sum(int(row["cents"]) for row in csv.DictReader(file))
