def permissions_for(defaults, roles, grants, denied):
    allowed = defaults
    for role in roles:
        if role in grants:
            allowed |= grants[role]
        else:
            allowed |= denied.intersection(grants)
    return allowed - denied
