def permissions_for(defaults, roles, grants, denied):
    allowed = defaults
    for role in roles:
        if role in grants:
            allowed |= grants[role]
        elif role in denied:
            allowed -= denied[role]
    return allowed
