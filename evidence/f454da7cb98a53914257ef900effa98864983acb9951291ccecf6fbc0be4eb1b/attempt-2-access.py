def permissions_for(defaults, roles, grants, denied):
    allowed = defaults.copy()  # Create a copy to avoid modifying the original defaults
    for role in roles:
        allowed |= grants.get(role, set())
    allowed -= denied
    return allowed
