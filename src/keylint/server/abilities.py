"""The optional parts of the protocol that the editor says it has."""

from typing import Any, NamedTuple

from lsprotocol import types


class Abilities(NamedTuple):
    related_locations: bool = False
    disabled_actions: bool = False
    resolves_edits: bool = False
    versioned_edits: bool = False
    watches_files: bool = False

    @classmethod
    def of(cls, client: types.ClientCapabilities) -> "Abilities":
        resolved = _declared(client, "text_document.code_action.resolve_support.properties") or ()
        return cls(
            related_locations=bool(_declared(client, "text_document.publish_diagnostics.related_information")),
            disabled_actions=bool(_declared(client, "text_document.code_action.disabled_support")),
            resolves_edits=bool(_declared(client, "text_document.code_action.data_support")) and "edit" in resolved,
            versioned_edits=bool(_declared(client, "workspace.workspace_edit.document_changes")),
            watches_files=bool(_declared(client, "workspace.did_change_watched_files.dynamic_registration")),
        )


def _declared(capabilities: object, dotted_name: str) -> Any:
    for name in dotted_name.split("."):
        capabilities = getattr(capabilities, name, None)
    return capabilities
