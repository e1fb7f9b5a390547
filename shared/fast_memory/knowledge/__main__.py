"""`python -m fast_memory.knowledge FOLDER` checks a knowledge folder, so that a bad one stops the build."""

import argparse
import sys
from pathlib import Path

from fast_memory.errors import ConfigurationError
from fast_memory.knowledge.folder import load_knowledge


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fast_memory.knowledge", description="Check a knowledge folder.")
    parser.add_argument("folder", type=Path, help="holds profile.yaml, and catalog.json or catalog.csv")
    folder = parser.parse_args().folder
    try:
        knowledge = load_knowledge(folder)
    except ConfigurationError as error:
        sys.exit(str(error))
    profile = knowledge.profile
    print(f"{folder}: {len(knowledge.catalog)} entries, {len(profile.keys)} keys, {len(profile.briefings)} briefings")


if __name__ == "__main__":
    main()
