from enum import Enum


class Speed(Enum):
    STANDARD = 1
    EXPRESS = 2


def shipping_fee(subtotal, speed, member):
    """
    Calculate the shipping fee based on the type of speed and if the member is eligible for express delivery.

    Args:
        subtotal (int): The subtotal of the order.
        speed (Speed): The speed of the delivery.
        member (bool): Whether the member or the member's order is eligible for express delivery.

    Returns:
        int: The shipping fee.
    """
    if speed is Speed.STANDARD and member:
        return 0
    if speed is Speed.EXPRESS and member:
        return 1200
    return 450
