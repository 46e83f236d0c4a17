"""What LangGraph code shows: graphs, their cached nodes, and the `Send`s that fan out to them."""
