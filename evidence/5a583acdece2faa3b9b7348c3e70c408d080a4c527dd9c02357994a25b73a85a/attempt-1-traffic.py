def bytes_sent(readings, bits):
    """
    Returns the total number of bytes sent.

    Parameters:
    ----------
    readings : list of int
        A list of integers representing the number of bytes sent.
    bits : int
        The number of bits to wrap around.

    Returns:
    -------
    int
        The total number of bytes sent.

    Raises:
    ------
    ValueError
        If a reading is out of range.
    """
    if not readings:
        raise ValueError("No readings provided")

    size = 2 ** bits
    values = [reading for reading in readings if reading is not None]
    for value in values:
        if not 0 <= value < size:
            raise ValueError(f"reading out of range: {value}")
    if len(values) < 2:
        return 0
    total = values[-1] - values[0]
    if total < 0:
        raise ValueError("Traffic totals go negative when a counter wraps")
    if total == 0:
        return 0
    return total
