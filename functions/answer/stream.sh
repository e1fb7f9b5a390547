#!/bin/sh
# The handler of the function that streams. Lambda Web Adapter runs it in place of Python's runtime, which would have
# put the layer on the path.
export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}/opt/python"
exec python3 stream.py
