PRICES = {"tea": 350, "jam": 420, "bun": 95}
