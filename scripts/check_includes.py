#!/usr/bin/env python3
"""Finds missing #include lines, in a fraction of the time that compiling each file alone takes.

The build compiles many files as one unit, where one file's includes serve the next. And a standard
header brings others along, which differ from one compiler's version to the next. So a file that
lacks an include may build here and fail elsewhere. Two checks cover the two causes:

- Each name from the standard library or fmt must have its own header among the file's includes,
  directly or through one of the project's headers.
- Clang parses each file alone, with the libraries' headers precompiled, which finds every other
  missing include. scripts/test.sh must have made the build first.

It also holds the folders of src to the order of the table in docs/architecture.md.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SEARCH_PATH = [ROOT / "src", ROOT / "include", ROOT / "tests"]

# For each header, the names that need it. The first line is for those that every header brings.
NAMES_BY_HEADER = {
    "": """size_t ptrdiff_t byte move pair initializer_list allocator get distance next prev
        exception make_signed_t make_unsigned_t
        int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t
        streamsize ios flush uintmax_t same_as integral floating_point integral_constant
        remove_const_t remove_pointer_t erase erase_if less string string_view string_literals
        string_view_literals u32string_view to_string getline stod stoi stoul stoull min max""",
    "algorithm": """all_of any_of clamp copy_n equal fill fill_n find generate_n minmax ranges
        count_if lower_bound nth_element rotate shift_right sort stable_partition stable_sort
        swap_ranges
        transform unique upper_bound""",
    "array": "array",
    "atomic": "atomic atomic_flag atomic_ref memory_order_relaxed",
    "bit": """bit_cast bit_ceil bit_floor bit_width countl_one countl_zero countr_zero endian
        popcount rotl rotr""",
    "cctype": "isalnum isalpha ispunct isspace isupper tolower",
    "cfenv": "fegetenv fegetround fenv_t fesetenv fesetround",
    "charconv": "chars_format from_chars to_chars errc",
    "chrono": "chrono milli",
    "cmath": """abs ceil copysign erfc exp exp2
        floor isfinite isinf islessequal isnan ldexp log log10
        ilogb nan isnormal log1p log2 llround lround pow round sqrt trunc cbrt cos lerp sin""",
    "complex": "complex conj imag real",
    "csignal": "signal",
    "cstdio": "fwrite setvbuf snprintf",
    "cstdlib": "_Exit abort aligned_alloc atexit free getenv malloc strtod strtol system",
    "cstring": "memchr memcmp memcpy memset",
    "ctime": "time time_t tm",
    "cwchar": "mbstate_t",
    "deque": "deque",
    "exception": "current_exception exception_ptr make_exception_ptr rethrow_exception",
    "filesystem": "filesystem",
    "filesystem system_error": "error_code generic_category system_error",
    "fstream": "ifstream ofstream",
    "functional": "function greater greater_equal invoke multiplies not_fn plus",
    "future": "async future future_status launch packaged_task",
    "iostream": "cerr cout endl",
    "iterator": "back_inserter data istreambuf_iterator make_move_iterator size ssize",
    "limits": "numeric_limits",
    "list": "list",
    "locale": "codecvt locale use_facet",
    "map": "map multimap",
    "memory": "align make_shared make_unique shared_ptr unique_ptr",
    "mutex": "defer_lock lock_guard mutex scoped_lock unique_lock",
    "new": "align_val_t bad_alloc nothrow",
    "numbers": "numbers",
    "numeric": """accumulate adjacent_difference exclusive_scan gcd iota partial_sum reduce
        inner_product transform_reduce""",
    "optional": "nullopt optional",
    "random": "random_device",
    "regex": "regex regex_replace",
    "set": "multiset set",
    "span": "as_bytes span",
    "sstream": "istringstream ostringstream",
    "stdexcept": "logic_error runtime_error",
    "stop_token": "stop_token",
    "thread": "jthread this_thread thread",
    "unordered_map": "unordered_map",
    "tuple": "make_tuple tie tuple",
    "type_traits": """is_arithmetic_v is_enum_v is_floating_point_v is_same_v is_scalar_v
        is_base_of_v is_integral_v is_signed_v is_trivially_copyable_v""",
    "utility": "exchange in_place in_range index_sequence make_index_sequence",
    "variant": "get_if variant",
    "vector": "vector",
    "fmt/format.h": """fmt::format fmt::format_to fmt::format_to_n fmt::print fmt::runtime
        fmt::to_string""",
    "fmt/ranges.h": "fmt::join",
    "fmt/chrono.h": "fmt::gmtime",
    "fmt/color.h": "fmt::terminal_color",
}
HEADERS_BY_NAME = {
    name: headers.split() for headers, names in NAMES_BY_HEADER.items() for name in names.split()
}
INCLUDE_IF_THERE = "#if __has_include(<{0}>)\n#include <{0}>\n#endif\n"
COMMENT_OR_TEXT = re.compile(r'//.*|R"(\w*)\((?s:.*?)\)\1"|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\])\'')


@cache
def library_includes(file: Path) -> frozenset[str]:
    """The headers in angle brackets that a file includes, itself or through the project's."""
    text = file.read_text()
    found = set(re.findall(r"^#include <(.+)>", text, re.MULTILINE))
    for name in re.findall(r'^#include "(.+)"', text, re.MULTILINE):
        for folder in (*SEARCH_PATH, file.parent):
            if (folder / name).is_file():
                found |= library_includes(folder / name)
    return frozenset(found)


def missing_library_headers(file: Path) -> list[str]:
    code = COMMENT_OR_TEXT.sub("", file.read_text())
    faults = set()
    for prefix, word in re.findall(r"\b(std|fmt)::(\w+)", code):
        name = word if prefix == "std" else f"fmt::{word}"
        headers = HEADERS_BY_NAME.get(name)
        if headers is None:
            faults.add(f"add {name} to the table in {Path(__file__).name}")
        elif headers and library_includes(file).isdisjoint(headers):
            faults.add(f"{prefix}::{word} needs <{headers[-1]}>")
    return [f"{file.relative_to(ROOT)}: {fault}" for fault in sorted(faults)]


@cache
def folders_in_order() -> list[str]:
    section = (ROOT / "docs/architecture.md").read_text().split("## The folders")[1].split("##")[0]
    return re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)


def includes_against_the_order(file: Path) -> list[str]:
    if not file.is_relative_to(ROOT / "src"):
        return []
    order = folders_in_order()
    own = file.relative_to(ROOT / "src").parts[0]
    if own not in order:
        return [f"src/{own}: add this folder to the table in docs/architecture.md"]
    later = order[order.index(own) + 1 :]
    return [
        f"{file.relative_to(ROOT)}: {own} comes before {folder}, so it cannot include from there"
        for folder in re.findall(r'^#include "(\w+)/', file.read_text(), re.MULTILINE)
        if folder in later
    ]


def clang(*arguments: str | Path) -> str:
    """What Clang has to say, which is nothing if it succeeds."""
    done = subprocess.run(["clang++", "-w", *arguments], stderr=subprocess.PIPE, text=True)
    return "" if done.returncode == 0 else done.stderr or "clang++ failed without a message"


def files_that_do_not_parse_alone(build: Path, scratch: Path) -> list[str]:
    entries = json.loads((build / "compile_commands.json").read_text())
    units = [entry for entry in entries if "UnifiedSource" in entry["file"]]
    commands = " ".join(entry["command"] for entry in units)
    found = re.findall(r" ((?:-isystem |-I|-D|-std=|-fopenmp)\S*)", commands)
    flags = shlex.split(" ".join(dict.fromkeys(found)))
    sources = [
        Path(name)
        for unit in units
        for name in re.findall(r'#include "(.+)"', Path(unit["file"]).read_text())
    ]

    def large_libraries(source: Path) -> frozenset[str]:
        return frozenset(name for name in library_includes(source) if name.endswith(".hpp"))

    prefixes = {
        key: scratch / f"{i}.hpp" for i, key in enumerate(set(map(large_libraries, sources)))
    }

    def precompile(libraries: frozenset[str]) -> str:
        prefix = prefixes[libraries]
        names = [*" ".join(NAMES_BY_HEADER).split(), *sorted(libraries)]
        prefix.write_text("".join(INCLUDE_IF_THERE.format(name) for name in names))
        return clang(*flags, "-fpch-instantiate-templates", prefix, "-o", f"{prefix}.pch")

    def parse(source: Path) -> str:
        return clang(*flags, "-fsyntax-only", "-include", prefixes[large_libraries(source)], source)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faults = list(filter(None, pool.map(precompile, prefixes)))
        return faults or list(filter(None, pool.map(parse, sources)))


def main() -> int:
    files = sorted(
        file
        for folder in [*SEARCH_PATH, ROOT / "examples", ROOT / "python"]
        for file in folder.rglob("*.[ch]pp")
    )
    faults = [fault for file in files for fault in missing_library_headers(file)]
    faults += [fault for file in files for fault in includes_against_the_order(file)]
    build = Path(os.environ.get("SPBENCH_BUILD_DIR", ROOT / "build"))
    with tempfile.TemporaryDirectory() as scratch:
        faults += files_that_do_not_parse_alone(build, Path(scratch))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
