"""Starting a program on Windows inside a Job object, which the system ends when our handle to it closes."""

# ruff: noqa: E402
import sys

assert sys.platform == "win32"  # mypy reads on only when it checks for Windows

import ctypes
import os
import subprocess
from ctypes import wintypes
from pathlib import Path
from typing import Any

import psutil

from manager.process.batch import batch_command_line
from manager.process.lookup import Command

_CREATE_SUSPENDED = 0x4
_BREAKAWAY_OK, _KILL_ON_JOB_CLOSE = 0x800, 0x2000
_PROCESS_ID_LIST, _EXTENDED_LIMITS = 3, 9
_PROCESS_TERMINATE, _PROCESS_SET_QUOTA = 0x1, 0x100

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("user_time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_limits", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("scheduling", wintypes.DWORD * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (("basic", _BasicLimits), ("io", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4))


class _ProcessIds(ctypes.Structure):
    _fields_ = (("assigned", wintypes.DWORD), ("listed", wintypes.DWORD), ("ids", ctypes.c_size_t * 4096))


class Job:
    def __init__(self, command: Command, popen: type[subprocess.Popen[Any]]) -> None:
        program = str(command.program)
        line = subprocess.list2cmdline([program, *command.args])
        if command.program.suffix.lower() in (".bat", ".cmd"):
            line = batch_command_line(program, command.args)
            program = str(Path(os.environ["SYSTEMROOT"], "System32", "cmd.exe"))
        self.popen: subprocess.Popen[bytes] = popen(
            line,
            executable=program,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=command.cwd,
            env=command.env,
            # Suspended, so that it makes no child before it is in the job.
            creationflags=subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED,
        )
        try:
            self._handle = _job_around(self.popen.pid)
            psutil.Process(self.popen.pid).resume()
        except BaseException:
            self.popen.kill()
            raise

    def pids(self) -> list[int]:
        found = _ProcessIds()
        if job := self._handle:
            size = ctypes.sizeof(found)
            _kernel.QueryInformationJobObject(job, _PROCESS_ID_LIST, ctypes.byref(found), size, None)
        return list(found.ids[: found.listed])

    def terminate(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        job, self._handle = self._handle, wintypes.HANDLE()
        _kernel.CloseHandle(job)


def _job_around(pid: int) -> wintypes.HANDLE:
    limits = _ExtendedLimits()
    limits.basic.flags = _KILL_ON_JOB_CLOSE | _BREAKAWAY_OK
    job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
    process = wintypes.HANDLE(_kernel.OpenProcess(_PROCESS_TERMINATE | _PROCESS_SET_QUOTA, False, pid))
    try:
        if not (
            _kernel.SetInformationJobObject(
                job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            and _kernel.AssignProcessToJobObject(job, process)
        ):
            error = ctypes.WinError(ctypes.get_last_error())
            _kernel.CloseHandle(job)
            raise error
    finally:
        _kernel.CloseHandle(process)
    return job
