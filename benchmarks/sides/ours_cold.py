"""`ours_cold.py PATH BODY`: one request to a fresh handler, then the reply and the process's status on one line."""

import json
import os
import sys
from pathlib import Path

from fast_memory_cli.local import gateway

if __name__ == "__main__":
    headers = {"authorization": f"Bearer {os.environ['FAST_MEMORY_API_KEY']}"}
    reply = json.loads(gateway.call("POST", sys.argv[1], "", headers, sys.argv[2].encode())["body"])
    print(json.dumps({"reply": reply, "status": Path("/proc/self/status").read_text()}), flush=True)
