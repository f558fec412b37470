"""What a language model is given: one set of tools, served by `fed mcp` and used by the model planner."""
