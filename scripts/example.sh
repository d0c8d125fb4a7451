#!/bin/sh
# Makes the README's example in a new folder: a small shop, and a branch whose fix carries a second change.
# Its commits have the same ids everywhere, so the published record of it can be replayed.
set -eu
mkdir "${1:?Name a new folder.}"
cd "$1"
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_DATE=2026-12-31T00:00:00Z GIT_COMMITTER_DATE=2026-12-31T00:00:00Z
commit() { git add --all && git -c user.name=patchdesk -c user.email=patchdesk@example.invalid commit --quiet -m "$1"; }
git init --quiet --initial-branch=main

cat >shop.py <<'END'
def net(gross, fee):
    return gross - fee


def label(name):
    return name.upper()
END
cat >test_shop.py <<'END'
from shop import label, net


def test_subtracts():
    assert net(5, 2) == 3


def test_label():
    assert label("tea") == "TEA"
END
commit 'Open the shop'

git switch --quiet --create floor
cat >shop.py <<'END'
def net(gross, fee):
    return max(0, gross - fee)


def label(name):
    return name.upper()[:12]
END
cat >>test_shop.py <<'END'


def test_floor():
    assert net(1, 2) == 0
END
commit 'Never let a net price fall below zero'
