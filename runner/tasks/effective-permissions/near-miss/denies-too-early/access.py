def permissions_for(defaults, roles, grants, denied):
    allowed = defaults - denied
    for role in roles:
        allowed |= grants.get(role, set())
    return allowed
