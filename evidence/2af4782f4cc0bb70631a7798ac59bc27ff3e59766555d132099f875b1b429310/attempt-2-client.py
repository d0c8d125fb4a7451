def customer_names(api, lines):
    names = {}
    asked = set()
    for line in lines:
        customer_id = line.strip().lstrip("0")
        if not customer_id:
            continue
        if api.customer(customer_id) is None:
            continue
        asked.add(customer_id)
        record = api.customer(customer_id)
        if record is not None:
            names[customer_id] = record["name"]
    return names
