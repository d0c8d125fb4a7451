import time


def wait():
    time.sleep(1000)


def grow():
    return len(bytearray(10**9))


def shout():
    print('x' * 100000)
