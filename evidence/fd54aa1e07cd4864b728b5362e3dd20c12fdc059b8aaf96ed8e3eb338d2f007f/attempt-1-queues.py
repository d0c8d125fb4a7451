def tickets_by_agent(agents, tickets):
    """
    Given a list of tickets with agents as keys and numbers as values,
    return a dictionary where each agent's tickets are stored in a list,
    with each ticket's agent name as the key.

    For example, given the tickets:

    tickets = [('kim', 'kim'), ('raj', 'raj'), ('kim', 'kim'), ('raj', None)]

    and the agents:

    agents = ['kim', 'raj']

    the function should return:

    {
        'kim': [1, 2],
        'raj': [None],
        None: [0]
    }
    """
    queues = {agent: [] for agent in agents}
    queues[None] = []
    for number, agent in tickets:
        if agent in agents:
            queues[agent].append(number)
        else:
            queues[None].append(number)
    return queues
