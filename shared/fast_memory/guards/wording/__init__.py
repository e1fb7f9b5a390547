"""The phrases that the poisoning rules look for, in the notation of phrases.py."""
