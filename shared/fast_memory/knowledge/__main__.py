"""`python -m fast_memory.knowledge FOLDER` stops the layer's build, which has no command line, on a bad folder."""

import sys
from pathlib import Path

from fast_memory.errors import ConfigurationError
from fast_memory.knowledge.folder import load_knowledge

if __name__ == "__main__":
    try:
        load_knowledge(Path(sys.argv[1]))
    except ConfigurationError as error:
        sys.exit(str(error))
