"""Reports the results of pytest and unittest on a channel of our own. It runs on Python 3.6 and later."""
