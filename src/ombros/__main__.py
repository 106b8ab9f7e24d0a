"""``python -m ombros``."""

from ombros.cli import main

if __name__ == "__main__":
    main()
