"""Turns a clinical term into a concept set, shows how much its codes are used, and keeps lists and cohorts by name."""
