def read_frame(frame):
    if len(frame) != 5:
        raise ValueError("bad length")
    if sum(frame[:4]) % 255 != frame[4]:
        raise ValueError("bad checksum")
    tenths = int.from_bytes(frame[1:3], "big", signed=True)
    return {"sensor": frame[0], "celsius": tenths / 10, "battery": frame[3] & 0x7F, "charging": frame[3] >= 0x80}
