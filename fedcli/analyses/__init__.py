"""The hub's part of each kind of analysis, in a module or package of the kind's name. Their base is in `base`."""
