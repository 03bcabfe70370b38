"""Kills the first process that is caught with a checkpoint open for writing, and names the file."""

import glob
import os
import re
import signal


def checkpoint_written_through(descriptor):
    try:
        path = os.readlink(descriptor)
        writable = os.lstat(descriptor).st_mode & 0o200
    except OSError:
        return None
    return path if writable and re.fullmatch(r"/results/.*\.(ckpt|distcp|pt)", path) else None


while True:
    for descriptor in glob.glob("/proc/[0-9]*/fd/*"):
        if checkpoint_written_through(descriptor):
            process = int(descriptor.split("/")[2])
            os.kill(process, signal.SIGSTOP)
            path = checkpoint_written_through(descriptor)
            os.kill(process, signal.SIGKILL if path else signal.SIGCONT)
            if path:
                print(path)
                raise SystemExit
