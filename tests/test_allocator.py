import os
import platform
import subprocess
import sys

import pytest

FAULTS_OF_A_SECOND_BUFFER = """
from resource import RUSAGE_SELF, getrusage
from regionseek.allocator import keep_freed_memory

keep_freed_memory()
b"x" * (20 << 20)
before = getrusage(RUSAGE_SELF).ru_minflt
b"y" * (20 << 20)
print(getrusage(RUSAGE_SELF).ru_minflt - before)
"""


def faults(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MALLOC_")}
    command = [sys.executable, "-c", FAULTS_OF_A_SECOND_BUFFER]
    return int(subprocess.check_output(command, env=inherited | variables))


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_a_running_process_reuses_its_buffers_unless_the_operator_says_otherwise():
    assert faults() < 5 < faults(MALLOC_MMAP_THRESHOLD_="65536")
