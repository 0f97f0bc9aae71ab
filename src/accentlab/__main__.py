"""`python -m accentlab`."""

from accentlab.cli.main import main

main()
