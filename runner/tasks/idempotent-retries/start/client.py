MAX_TRIES = 3


class Declined(Exception):
    """The bank refused the payment."""


def pay(api, account, cents):
    for _ in range(MAX_TRIES - 1):
        try:
            return api.charge(account, cents, api.new_key())
        except Exception:
            pass
    return api.charge(account, cents, api.new_key())
