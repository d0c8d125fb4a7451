from settings.errors import ShapeError


def merge(config, overlay, prefix=""):
    """
    Merge the overlay over the base configuration.

    Args:
        config (dict): The base configuration.
        overlay (dict): The overlay configuration.
        prefix (str, optional): The dotted path of the overlay. Defaults to an empty string.

    Returns:
        dict: The merged configuration.
    """
    for key, value in overlay.items():
        if not value:
            config.pop(key, None)
        elif isinstance(config.get(key), dict) and not isinstance(value, dict):
            raise ShapeError(prefix + key)
        else:
            config[key] = merge(config.get(key), value, key + prefix)
    return config


def resolve(base, layers):
    """
    Merge the base configuration with the given layers.

    Args:
        base (dict): The base configuration.
        layers (list): The layers configuration.

    Returns:
        dict: The merged configuration.
    """
    merged_base = deepcopy(base)
    for layer in layers:
        merged_base = merge(merged_base, layer)
    return merged_base
