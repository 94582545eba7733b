"""The process in which the spbench program times a kernel that is written in Python.

The program embeds these files, so the interpreter needs only NumPy. Their other half is in
src/kernels/backends/python.
"""
