"""Something that the value read can change later. Is the entry dropped when it does?"""

from keylint.analysis.confidence import Weight
from keylint.analysis.counters import stamp_counters
from keylint.analysis.omissions import Omission
from keylint.analysis.signals.base import Signals
from keylint.analysis.staleness import clears_store, resetting_changes, unanswered_changes

signal = Signals("state")


@signal(Weight.ACCEPTS, "every change to it also resets what is stored")
def always_reset(omission: Omission) -> bool:
    return not unanswered_changes(omission)


@signal(Weight.ACCEPTS, "a flag stands for work done, not for a value that could go stale")
def flag_has_no_value(omission: Omission) -> bool:
    return omission.site.shape == "flag" and not resetting_changes(omission)


@signal(Weight.ACCEPTS, "the stamp counts the events that can change the outcome", "parameter")
def stamped_by_counters(omission: Omission) -> bool:
    return bool(stamp_counters(omission.balance))


@signal(Weight.SUPPORTS, "another method that changes it does reset what is stored")
def sibling_resets(omission: Omission) -> bool:
    return bool(resetting_changes(omission))


@signal(Weight.DOUBTS, "only private methods change it, whose callers may see to the reset")
def changed_privately(omission: Omission) -> bool:
    return all(change.method.is_private for change in unanswered_changes(omission))


@signal(Weight.ACCEPTS, "the code that changes it also clears the store", "ambient")
def setter_clears(omission: Omission) -> bool:
    setters = omission.ambient.setters if omission.ambient else []
    return bool(setters) and all(clears_store(setter.function, omission.site) for setter in setters)


@signal(Weight.SUPPORTS, "the project changes it", "ambient")
def seen_to_change(omission: Omission) -> bool:
    return bool(omission.ambient and omission.ambient.setters)


@signal(Weight.SUPPORTS, "it differs from one request to the next", "ambient")
def differs_by_request(omission: Omission) -> bool:
    return omission.name.startswith("request.")
