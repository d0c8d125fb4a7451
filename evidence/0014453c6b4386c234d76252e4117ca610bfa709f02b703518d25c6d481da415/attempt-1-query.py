import re
from dataclasses import dataclass

@dataclass
class Term:
    field: str
    text: str
    negated: bool


def parse_query(query):
    terms = []
    for token in query.replace('"', "").split():
        if token.startswith("-"):
            token = token[1:]
        field = "any"
        named = re.match(r"([A-Za-z]+):", token)
        if named:
            field, token = named[1].lower(), token[named.end():]
        if token:
            terms.append(Term(field, token, negated if token.startswith("-") else False))
    return terms

# CLARIFY: What's the issue with the provided code?
