def read_rules(path):
    rules = {}
    with open(path) as lines:
        for line in lines:
            head, _, body = line.partition(":")
            rules[head.strip()] = [alt.split() for alt in body.split("|")]
    return rules
