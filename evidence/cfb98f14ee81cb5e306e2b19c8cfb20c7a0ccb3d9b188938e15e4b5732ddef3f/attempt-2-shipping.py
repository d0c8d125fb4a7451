from enum import Enum

class Speed(Enum):
    STANDARD = 1
    EXPRESS = 2

def shipping_fee(subtotal, speed, member):
    if speed is Speed.EXPRESS:
        return 1200
    elif speed is Speed.STANDARD and (member or subtotal >= 5000):
        return 0
    else:
        return 450
