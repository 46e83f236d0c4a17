- id: keylint
  name: keylint
  description: Finds stored results that are reused under a key that leaves out something they depend on.
  # pre-commit names each file, which would otherwise override the project's excludes.
  entry: keylint check --force-exclude
  language: python
  types_or: [python, jupyter]
  # keylint uses all cores itself, and a fix may span files.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
