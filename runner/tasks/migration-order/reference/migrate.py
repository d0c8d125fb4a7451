from versions import version_of


def migrate(db, names):
    if len({version_of(name) for name in names}) != len(names):
        raise ValueError("two migrations share a version")
    ran = []
    for name in sorted(names, key=version_of):
        if version_of(name) not in db.applied:
            db.run(name)
            db.applied.append(version_of(name))
            ran.append(name)
    return ran
