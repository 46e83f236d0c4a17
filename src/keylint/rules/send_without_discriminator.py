"""KEY301: a fan-out whose calls can be equal, to a cached node or through a cached task, subgraph or model."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.dataflow.access_paths import is_taint_source
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.draws import CachedTask, Draw
from keylint.analysis.langgraph.faults import Repeat, faults
from keylint.analysis.langgraph.model_caches import CachedModel
from keylint.analysis.langgraph.samples import Samples
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.fixes.langgraph.repeats import REMEDY, number_repeats
from keylint.fixes.langgraph.samples import draw_afresh
from keylint.rules.report import Note, Report, listed

CACHED = Evidence("node-is-cached", Weight.SUPPORTS, "the node has a cache policy, so equal payloads share a key")
KEYED_ON_PURPOSE = Evidence("keyed-on-purpose", Weight.CAPS, "the payloads differ, and the key function says how much")
HOLDS_AN_ID = Evidence("holds-an-id", Weight.DOUBTS, "the payload holds an identifier that may be the item's own")
ONE_SAMPLE = Evidence("one-sample", Weight.SUPPORTS, "the loop only counts, and its count gets into no cache key")
CACHE_IS_FAR = Evidence("cache-is-far", Weight.DOUBTS, "the module that sets the model cache may not run with this one")


def check(facts: Facts) -> Iterator[Report]:
    for repeat in facts.once(faults).repeats:
        if repeat.cached:
            yield _report(repeat)
    yield from (_samples_report(facts, samples) for samples in facts.once(faults).samples)


def _report(repeat: Repeat) -> Report:
    fan_out = repeat.fan_out
    nodes = listed(sorted({name for node in repeat.cached for name in node.names}), "or")
    policies = [node.policy for node in repeat.cached if node.policy]
    evidence = [CACHED, KEYED_ON_PURPOSE] if repeat.payloads_differ else [CACHED]
    if any(
        is_taint_source(read.input) and read.input.path and read.input.last_name.endswith("_id")
        for read in fan_out.carried
    ):
        evidence.append(HOLDS_AN_ID)
    return Report(
        "KEY301",
        f"Two of these `Send`s to {f'cached node {nodes}' if nodes else 'a cached node'} can have the same cache key",
        fan_out.place,
        evidence,
        [],
        [Note("the node is cached here", policy.scope.module, policy.node) for policy in policies],
        "Two equal items make two tasks with one cache key. Only one of them gets the cached result, "
        "so the other runs again on every call.",
        REMEDY,
        partial(number_repeats, repeat),
    )


def _samples_report(facts: Facts, samples: Samples) -> Report:
    caches = [draw.cache for draw in samples.draws]
    is_far = any(isinstance(cache, CachedModel) and not cache.is_near for cache in caches)
    only_models = all(isinstance(cache, CachedModel) for cache in caches)
    return Report(
        "KEY301",
        f"These equal calls go through {_named(samples.draws[0])}, so they are not independent samples",
        samples.fan_out.place if samples.fan_out else samples.call.node,
        [ONE_SAMPLE, CACHE_IS_FAR] if is_far else [ONE_SAMPLE],
        [],
        [Note("the cache is set here", draw.setting.scope.module, draw.setting.node) for draw in samples.draws],
        "The first and the second sample have one cache key. Once either is stored, every sample is a copy of it.",
        "Sample from a model with `cache=False`." if only_models else "Hand each sample's number to what is cached.",
        partial(draw_afresh, facts, samples),
    )


def _named(draw: Draw) -> str:
    if isinstance(draw.cache, CachedTask):
        return f"cached task `{draw.cache.function.name}`"
    return "a model's cache" if isinstance(draw.cache, CachedModel) else "a cached node of a subgraph"
