def net(balance, fee):
    return max(0, balance - fee)


def label(amount):
    return "%d EUR" % amount


def double(amount):
    return 2 * amount
