"""Compiling Python with each generator, and timing the result."""
