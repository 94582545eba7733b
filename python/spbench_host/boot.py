"""The program passes this file to `python -c`, and the package's other files on standard input."""

import sys

LACKS_NUMPY = 97  # The exit code.


def main() -> None:
    # A file such as json.py in the user's folder must not take the place of a module.
    if sys.path[0] == "":
        del sys.path[0]
    import importlib.abc
    import importlib.util
    import json
    from importlib.machinery import ModuleSpec

    briefing = json.load(sys.stdin.buffer)
    sources: dict[str, str] = briefing["sources"]

    class Embedded(importlib.abc.SourceLoader):
        def find_spec(
            self, name: str, _path: object, _target: object = None
        ) -> "ModuleSpec | None":
            is_ours = self.get_filename(name) in sources
            return importlib.util.spec_from_loader(name, self) if is_ours else None

        def get_filename(self, fullname: str) -> str:
            stem = fullname.replace(".", "/")
            return f"{stem}.py" if f"{stem}.py" in sources else f"{stem}/__init__.py"

        def get_data(self, path: str) -> bytes:
            return sources[path].encode()

    sys.meta_path.insert(0, Embedded())
    from spbench_host import threads

    threads.confine(briefing["cpus"])
    if importlib.util.find_spec("numpy") is None:
        sys.exit(LACKS_NUMPY)
    from spbench_host import server

    server.serve(briefing["cpus"])


if __name__ == "__main__":
    main()
