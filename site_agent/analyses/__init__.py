"""The kinds of analysis, a module each: what it needs of a site, and how it is measured."""
