from copy import deepcopy

from settings.merge import merge


def resolve(base, overlays):
    config = deepcopy(base)
    for overlay in overlays:
        config = merge(config, overlay)
    return config
