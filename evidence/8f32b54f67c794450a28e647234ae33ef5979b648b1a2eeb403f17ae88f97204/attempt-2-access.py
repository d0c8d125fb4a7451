from roles import RoleCycle

def permissions(roles, name, trail=()):
    if name in trail:
        raise RoleCycle(name)
    role = roles[name]
    held = role.grants
    for parent in role.parents:
        held |= roles[parent].grants
    return held - role.denies
