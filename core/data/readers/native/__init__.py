"""The libraries that open binary formats, each wrapped to run in a child process.

A small file can make them abort, hang or fill the memory. These modules import little else, so that the
child starts quickly.
"""
