"""The module `sample`, built from one library by extbuild and by each peer.

A project merges three folders of bench/fixtures: `projects/TOOL` has the build files,
`LIBRARY/library` the plain C or C++, and `LIBRARY/TOOL` the binding code, if the tool needs any.
"""
