"""`python -m factions` is the `factions` command."""

from factions.cli import main

if __name__ == "__main__":
    main()
