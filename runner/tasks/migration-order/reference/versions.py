def version_of(name):
    return int(name.split("_")[0])
