"""Reports the results of pytest and unittest on a channel of our own.

It runs on Python 3.5 and later, so the type of a variable stands in a comment.
"""
