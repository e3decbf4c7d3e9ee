"""The calls that are timed, and the programs that time them in the target Python."""
