"""The `segsort` command. Its program lies in the package, where it finds the compilers that pip has installed."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).with_name("segsort"), ["segsort", *sys.argv[1:]])


if __name__ == "__main__":
    main()
