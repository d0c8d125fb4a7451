import csv


def total():
    with open("prices.csv", newline="", encoding="utf-8-sig") as file:
        return sum(int(row["cents"]) for row in csv.DictReader(file))
