def bytes_sent(readings, bits):
    size = 2 ** bits
    values = [reading for reading in readings if reading is not None]
    for value in values:
        if not 0 <= value < size:
            raise ValueError(f"reading out of range: {value}")
    return values[-1] - values[0] if values else 0
