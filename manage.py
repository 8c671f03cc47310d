#!/usr/bin/env python
"""The same commands as `holdback`, for a checkout."""

from reviewapp.cli import main

if __name__ == "__main__":
    main()
