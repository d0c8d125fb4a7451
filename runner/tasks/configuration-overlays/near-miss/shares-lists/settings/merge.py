from copy import deepcopy

from settings.errors import ShapeError


def merge(config, overlay, prefix=""):
    for key, value in overlay.items():
        if value is None:
            config.pop(key, None)
        elif key in config and isinstance(config[key], dict) != isinstance(value, dict):
            raise ShapeError(prefix + key)
        elif isinstance(value, dict):
            config[key] = merge(config.get(key, {}), value, f"{prefix}{key}.")
        else:
            config[key] = value
    return config
