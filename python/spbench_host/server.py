"""Answers the program's requests. Each message is JSON that follows its length."""

from __future__ import annotations

import dataclasses
import faulthandler
import json
import os
import re
import resource
import socket
import struct
import sys
import traceback
from pathlib import Path
from typing import Any

from spbench_host import kernel, self_timed, threads
from spbench_host.calls import Caller
from spbench_host.problem import Declined, Failed, Problem
from spbench_host.shared_arrays import view

Message = dict[str, Any]

CHANNEL = 3
LENGTH = struct.Struct("N")


class Case:
    """Each method is a request."""

    def __init__(self, cpus: list[list[int]]) -> None:
        self.cpus = cpus
        self.prepared: Any = None

    def find(self, op: str, primitive: str) -> Message:
        kernel.find_function(sys.argv[1], op, primitive)
        return {}

    def prepare(self, primitive: str, facts: Message, example: Message | None) -> Message:
        _, file, program, folder = sys.argv
        problem = Problem(facts, self.cpus, program, folder)
        self.prepared = kernel.prepare(file, primitive, problem, example)
        is_called = isinstance(self.prepared, Caller)
        if is_called and len(self.cpus) > 1:
            with threads.pinning_busy_threads(self.cpus):
                kernel.shortest_ms(self.prepared)
        return dataclasses.asdict(problem._setup()) | {"times_itself": not is_called}

    def call(self, repeats: int, arrays: Message | None) -> Message:
        if arrays is not None:
            self.prepared.take(arrays["operands"], arrays["results"])
        return {"ms": self.prepared.time_ms(repeats)}

    def count_entries(self) -> Message:
        return {"entries": self.prepared.count_entries()}

    def deliver(self, arrays: list[Message]) -> Message:
        self.prepared.deliver([view(one) for one in arrays])
        return {}

    def run(self, operands: list[Message], sampling: Message) -> Message:
        return self_timed.measure(self.prepared, [view(one) for one in operands], sampling)

    def memory(self) -> Message:
        """Without the shared arrays, which the program counts as its own."""
        status = Path("/proc/self/status").read_text(errors="replace")
        sizes = {name: int(kib) for name, kib in re.findall(r"(\w+):\s+(\d+) kB", status)}
        own = sizes.get("VmHWM", 0) - sizes.get("RssShmem", 0)
        children = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        return {"peak_bytes": 1024 * max(own, children)}


def describe(error: BaseException) -> str:
    """A summary, and then the traceback from the kernel's own first frame."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals["__name__"].rpartition(".")[0] == __package__:
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames or error.__traceback__)
    summary = f"it raised {type(error).__name__}: {error}".splitlines()[0].rstrip(": ")
    return f"{summary}\n{''.join(lines).rstrip()}"


def answer(case: Case, request: Message) -> Message:
    try:
        reply: Message = getattr(case, request.pop("do"))(**request)
        return reply
    except Declined as reason:
        return {"declined": str(reason)}
    except MemoryError as error:
        return {"declined": f"it ran out of memory: {error}".rstrip(": ")}
    except Failed as reason:
        return {"failed": str(reason)}
    except BaseException as error:
        return {"failed": describe(error)}


def serve(cpus: list[list[int]]) -> None:
    faulthandler.enable()
    os.set_inheritable(CHANNEL, False)
    channel = socket.socket(fileno=CHANNEL).makefile("rwb")
    case = Case(cpus)
    reply: Message = {}
    while True:
        # The program freezes this process as soon as it has the reply.
        sys.stdout.flush()
        sys.stderr.flush()
        text = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
        channel.write(LENGTH.pack(len(text)) + text)
        channel.flush()
        if not (length := channel.read(LENGTH.size)):
            return
        reply = answer(case, json.loads(channel.read(*LENGTH.unpack(length))))
