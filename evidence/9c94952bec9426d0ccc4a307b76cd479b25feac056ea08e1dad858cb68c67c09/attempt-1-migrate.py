def migrate(db, names):
    if len({version_of(name) for name in names}) != len(names):
        raise ValueError("two migrations share a version")
    ran = []
    for name in sorted(names):
        if version_of(name) not in db.applied:
            db.applied.append(version_of(name))
            db.run(name)
            ran.append(name)
    return ran
