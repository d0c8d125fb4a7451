def customer_names(api, lines):
    names = {}
    asked = set()
    for line in lines:
        customer_id = line.strip()
        if not customer_id or customer_id.lstrip("0") in asked:
            continue
        asked.add(customer_id.lstrip("0"))
        record = api.customer(customer_id)
        if record is not None:
            names[customer_id] = record["name"]
    return names
