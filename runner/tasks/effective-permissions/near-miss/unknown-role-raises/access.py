def permissions_for(defaults, roles, grants, denied):
    allowed = set(defaults)
    for role in roles:
        allowed |= grants[role]
    return allowed - denied
