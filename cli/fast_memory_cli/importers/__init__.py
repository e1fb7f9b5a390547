"""Reads export files, ours and other tools', into the records that POST /v1/import takes.

files.py streams JSON objects out of files; formats.py recognises each and hands it to its format's module; survey.py
reads everything once before anything is stored; upload.py sends it in batches.
"""
