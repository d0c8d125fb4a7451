def permissions_for(defaults, roles, grants, denied):
    allowed = defaults
    for role in roles:
        allowed |= grants.get(role, set())
    return allowed - denied
