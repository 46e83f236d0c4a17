"""How rules plan and build their edits. Planning works on `ast`; libcst is imported only when a plan is built."""
