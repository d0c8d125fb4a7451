from settings.errors import ShapeError
from settings.loader import resolve

def merge(config, overlay, prefix=""):
    for key, value in overlay.items():
        if not value:
            config.pop(key, None)
        elif isinstance(config.get(key), dict) and not isinstance(value, dict):
            raise ShapeError(prefix + key)
        else:
            config[key] = value
    return config

def resolve(base, layers):
    config = deepcopy(base)
    for layer in layers:
        config = merge(config, layer)
    return config
