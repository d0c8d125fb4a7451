def version_of(name):
    return int(name[:2].rstrip("_"))
