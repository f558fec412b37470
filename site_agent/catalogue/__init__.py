"""The catalogue: how many persons have each code. No spec shapes it, so reading it costs a requester nothing."""
