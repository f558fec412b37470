"""Reference data: common definitions, tests with their units, and example studies."""
