"""`python -m fedcli` is `fed`."""

from fedcli.cli import main

main()
