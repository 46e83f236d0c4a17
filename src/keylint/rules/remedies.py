"""What to do about a key that leaves something out, in words that hold whether or not there is a fix."""

from keylint.analysis.sites.lifting import key_parameter
from keylint.analysis.sites.site import FileSite
from keylint.rules.omitted import MissingInputGroup


def add_to_key(group: MissingInputGroup) -> str:
    site, it = group.site, group.verb("it", "them")
    if site.decoration and not site.decoration.option:
        arguments = group.verb("an argument", "arguments")
        return f"Pass {group.listed} to {group.function} as {arguments}, which the key then holds."
    if site.decoration:
        return f"Make the decorator's key take {group.listed} too."
    if isinstance(site, FileSite):
        return f"Put {group.listed} in the file's name, or save {it} with the result and compare before reuse."
    if not site.key:
        return f"Save {group.listed} with the result, and compare before reuse."
    if parameter := key_parameter(site):
        return f"Have every caller put {group.listed} into `{parameter}`, or add {it} to the key here."
    if group.code == "KEY207":
        return f"Add {group.listed} to the key, or clear the store on every change to {it}."
    return f"Add {group.listed} to the key in all code that uses these entries, or apply {it} after the lookup."
