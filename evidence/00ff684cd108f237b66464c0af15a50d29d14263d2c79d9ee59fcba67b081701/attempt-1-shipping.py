from enum import Enum

class Speed(Enum):
    STANDARD = 1
    EXPRESS = 2

class Membership(Enum):
    MEMBER = 1
    NON_MEMBER = 2

def shipping_fee(subtotal, speed, member):
    if speed is Speed.STANDARD and member:
        return 0
    elif speed is Speed.EXPRESS:
        return 1200 if not member else 1200
    return 450
