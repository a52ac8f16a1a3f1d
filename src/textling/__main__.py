"""Runs the command line as `python -m textling`."""

from textling.app.cli import main

if __name__ == "__main__":
    main()
