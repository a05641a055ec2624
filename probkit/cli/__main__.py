"""`python -m probkit.cli`."""

from probkit.cli import main

if __name__ == "__main__":
    main()
