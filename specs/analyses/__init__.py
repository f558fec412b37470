"""The kinds of analysis, a module each: keys, defaults, checks, words and cells. Their base is `model.Analysis`."""
