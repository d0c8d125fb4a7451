def permissions_for(defaults, roles, grants, denied):
    allowed = defaults.copy()
    for role in roles:
        allowed |= grants.get(role, set())
    return allowed - denied
