"""``python -m allsorts`` is the command line."""

from allsorts.cli import main

main()
