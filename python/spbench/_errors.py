class Error(Exception):
    """The base of spbench's own exceptions."""


class InputError(Error, ValueError):
    """A bad argument or a bad file."""


class ResourceError(Error, RuntimeError):
    """The machine lacks something: memory, disk space, threads or a compiler."""


class KernelError(Error, RuntimeError):
    """A kernel did not compile, or gave a wrong result."""
