"""KEY205: a decorator's key, or a home-made memoizer's, ignores an argument that the function uses."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.sites.site import Site
from keylint.analysis.verdict.records import JudgedInput, SharedStore, reported
from keylint.fixes.keys.tagging import tag_with_name
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import MissingInputGroup, groups_of
from keylint.rules.report import Note, Report


def check(facts: Facts) -> Iterator[Report]:
    for group in groups_of(facts, "KEY205"):
        if any(omission.kind == "ambient" for omission in group.omissions):
            yield _of_request(group)
        elif group.site.decoration and all(
            omission.input.owner is not group.site.function for omission in group.omissions
        ):
            yield _of_closure(group)
        else:
            yield _of_argument(group)
    yield from (_of_shared_store(facts, each, cause.earlier) for each, cause in reported(facts, "KEY205", SharedStore))


def _ignores(group: MissingInputGroup, subject: str) -> str:
    return f"{subject} ignores {group.listed}, which {group.verb('changes', 'change')} the cached value"


def _of_argument(group: MissingInputGroup) -> Report:
    decoration = group.site.decoration
    is_function = decoration and decoration.key_function
    subject = "The key function" if is_function else "The decorator's key" if decoration else "The memoizer's key"
    called = group.function if decoration else "a memoized function"
    return group.report(
        _ignores(group, subject),
        f"Two calls of {called} that differ only in {group.either} share one entry, "
        "so the second gets the first one's result.",
        f"Give the key function the parameters of {group.function}, and add {group.listed} to its result."
        if is_function
        else f"Build the key from {group.listed} too.",
        partial(add_missing, group.omissions),
    )


def _of_closure(group: MissingInputGroup) -> Report:
    maker = group.site.function.parent
    return group.report(
        f"Every {group.function} made here shares one cache, whose key leaves out {group.listed}",
        f"When `{maker.name if maker else ''}` is called twice with different {group.either}, "
        "the second function that it makes gets the first one's results.",
        f"Pass {group.listed} to {group.function} on each call, or give each such function a cache of its own.",
        partial(add_missing, group.omissions),
    )


def _of_request(group: MissingInputGroup) -> Report:
    decoration, library = group.site.decoration, group.site.library
    if decoration and "vary_on_cookie" in decoration.row.widened_by:
        remedy = "Put `@vary_on_cookie` below the cache's decorator."
    elif library and library.package == "django":
        remedy = "Wrap the view in `vary_on_cookie` before it is cached."
    else:
        remedy = f"Pass `query_string=True`, or add {group.listed} to a key that you make yourself."
    return group.report(
        _ignores(group, "The view's cache"),
        f"Two requests for one path that differ in {group.either} share one entry, "
        "so the second gets the first one's page.",
        remedy,
        partial(add_missing, group.omissions),
    )


def _of_shared_store(facts: Facts, judged: JudgedInput, earlier: Site) -> Report:
    site = judged.site
    name, other = site.function.name, earlier.function.name
    return Report(
        "KEY205",
        f"`{name}` shares its cache with `{other}`, and the key does not say which of them was called",
        site.node,
        judged.evidence,
        [name],
        [Note(f"`{other}` uses the same cache", facts.module, earlier.node)],
        f"A call of `{name}` after a call of `{other}` with equal arguments gets the result of `{other}`.",
        "Give each function a cache of its own, or put its name in the key.",
        partial(tag_with_name, facts, site),
        [judged],
    )
