def first():
    return open("export.csv", encoding="utf-8").read().split(",")[0]
