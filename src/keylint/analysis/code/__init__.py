"""What one reads off the source: scopes, names, flow, and what each expression depends on."""
