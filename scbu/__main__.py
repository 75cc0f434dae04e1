"""`python -m scbu`."""

from scbu.cli import main

main()
