from settings.merge import merge


def merge(config, overlay, prefix=""):
    for key, value in overlay.items():
        if not value:
            config.pop(key, None)
        elif isinstance(config.get(key), dict) and not isinstance(value, dict):
            raise ShapeError(prefix + key)
        else:
            config[key] = merge(config.get(key, {}), value, prefix + key + ".")
    return config


def resolve(base, layers):
    config = deepcopy(base)
    for layer in layers:
        merge(config, layer)
    return config
