from enum import Enum

class Speed(Enum):
    STANDARD = 1
    EXPRESS = 2

def shipping_fee(subtotal, speed, member):
    if speed is Speed.STANDARD and (member or subtotal >= 5000):
        return 0
    return 1200 if speed is Speed.EXPRESS else 450
