def permissions_for(defaults, roles, grants, denied):
    allowed = set()
    for role in roles:
        allowed |= grants.get(role, set())
    return allowed - denied
