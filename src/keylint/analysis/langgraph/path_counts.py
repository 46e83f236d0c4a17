"""Counts statements along the paths through a block."""

import ast


def times_run(block: list[ast.stmt], marked: set[ast.stmt]) -> set[int]:
    """How many of the marked statements a pass through a block can run. Two stands for any greater number too."""
    going, left = _passes(block, marked)
    return going | left


def _passes(block: list[ast.stmt], marked: set[ast.stmt]) -> tuple[set[int], set[int]]:
    """The counts at the block's end, and at the `continue`s in it. Other exits end the whole and do not count."""
    going, left = {0}, set[int]()
    for statement in block:
        own, skipped = _step(statement, marked)
        left |= {min(a + b, 2) for a in going for b in skipped}
        going = {min(a + b, 2) for a in going for b in own}
    return going, left


def _step(statement: ast.stmt, marked: set[ast.stmt]) -> tuple[set[int], set[int]]:
    match statement:
        case ast.Continue():
            return set(), {0}
        case ast.Raise() | ast.Break() | ast.Return():
            return set(), set()
        case ast.For() | ast.AsyncFor() | ast.While():
            return {0, 2} if times_run(statement.body, marked) - {0} else {0}, set()
        case ast.If(body=body, orelse=orelse):
            arms = [body, orelse]
        case ast.Try(body=body, orelse=orelse, handlers=handlers):
            arms = [body + orelse, *(handler.body for handler in handlers)]
        case ast.With(body=body) | ast.AsyncWith(body=body):
            arms = [body]
        case ast.Match(cases=cases):
            arms = [case.body for case in cases]
        case _:
            return {int(statement in marked)}, set()
    found = [_passes(arm, marked) for arm in arms]
    return {count for going, _ in found for count in going}, {count for _, left in found for count in left}
