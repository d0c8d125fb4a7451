import re
from dataclasses import dataclass


@dataclass
class Term:
    field: str
    text: str
    negated: bool


def parse_query(query):
    if query.count('"') % 2:
        raise ValueError("unclosed quote")
    terms = []
    for token in re.findall(r'(?:"[^"]*"|[^\s"])+', query):
        negated = token.startswith("-")
        if negated:
            token = token[1:]
        field = "any"
        named = re.match(r"([A-Za-z]+):", token)
        if named:
            field, token = named[1].lower(), token[named.end():]
        text = token.strip('"')
        if text:
            terms.append(Term(field, text, negated))
    return terms
