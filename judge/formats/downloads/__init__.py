"""Read test files as they were downloaded, under any usual names, from a folder or a zip.

Loose files, `--cases-from` and the cases folder of a native problem all use this package.
"""
