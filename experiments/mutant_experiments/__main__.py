"""Run the `mutant` command as `python -m mutant_experiments`."""

from mutant_experiments.cli import main

if __name__ == "__main__":
    main()
