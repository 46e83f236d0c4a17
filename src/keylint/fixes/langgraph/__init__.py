"""The fixes for LangGraph's fan-outs and cached nodes."""
