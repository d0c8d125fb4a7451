def customer_names(api, lines):
    names = {}
    asked = set()
    for line in lines:
        customer_id = line.rstrip("\n")
        if not customer_id or customer_id in asked:
            continue
        asked.add(customer_id)
        record = api.customer(customer_id)
        if record is not None:
            names[customer_id] = record["name"]
    return names
