def permissions_for(defaults, roles, grants, denied):
    allowed = defaults.copy()  # Create a copy of defaults to avoid modifying the original
    for role in roles:
        grants_for_role = grants.get(role, set())
        allowed |= grants_for_role
    return allowed - denied
