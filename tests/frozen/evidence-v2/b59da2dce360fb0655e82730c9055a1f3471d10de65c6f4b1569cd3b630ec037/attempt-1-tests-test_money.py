import pytest
from shop.money import label, net

@pytest.mark.parametrize("amount", [1, 2], ids=["in euros", "in more euros"])
def test_label(amount):
    assert label(amount).endswith("EUR")

def test_floor():
    assert net(1, 2) == 0
