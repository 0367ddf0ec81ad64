"""Settling how a table lies in a file, once and from a sample. No reader guesses at this."""
