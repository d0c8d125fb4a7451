from roles import RoleCycle


def permissions(roles, name, trail=()):
    if name in trail:
        raise RoleCycle(name)
    role = roles[name]
    held = set(role.grants)
    for parent in role.parents:
        held |= permissions(roles, parent, (name,))
    return held - role.denies
