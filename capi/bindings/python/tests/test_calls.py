"""What holds during a call: settings, the GIL and Ctrl-C."""

import importlib.metadata
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import sheaf

# An hour's work, in little memory: a test that uses it ends only if the call is cut short.
ENDLESS = "np.broadcast_to(np.random.default_rng(1).random((200, 200)), (10**7, 200, 200))"


def endless_call():
    sheaf.linalg.det(eval(ENDLESS))


def run_python(code):
    program = f"import os, threading, numpy as np, sheaf\n{code}"
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)


def test_versions_agree():
    assert sheaf.__version__ == importlib.metadata.version("sheaf")
    assert sheaf.__version__ in sheaf.runtime_info()


def test_ctrl_c_from_a_thread_that_needs_the_gil():
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with pytest.raises(KeyboardInterrupt):
        timer.start(), endless_call()
    signal.signal(signal.SIGINT, previous)


def test_progress_may_call_sheaf_and_end_the_call():
    seen = []

    def progress(done, total):
        seen.append((done, total, sheaf.median([1, 3])))
        if done:
            raise InterruptedError

    with sheaf.options(progress=progress), sheaf.options(threads=1), pytest.raises(InterruptedError):
        endless_call()
    assert seen[0] == (0, 10**7, 2)
    assert seen[-1][0] > 0


def test_options_stay_in_their_block_and_thread():
    seen = []
    with sheaf.options(progress=lambda done, total: seen.append(total)):
        sheaf.median(np.ones((3, 2)), 1)
        thread = threading.Thread(target=sheaf.median, args=([1],))
        thread.start()
        thread.join()
    sheaf.median([1])
    assert seen == [3]


@pytest.mark.parametrize("threads", [1, 3])
def test_threads(threads):
    result = run_python(f"""
with sheaf.options(threads={threads}):
    sheaf.linalg.svd(np.random.default_rng(1).random((20000, 8, 8)))
names = [open(f"/proc/self/task/{{task}}/comm").read().strip() for task in os.listdir("/proc/self/task")]
print(names.count("sheaf"))
""")
    assert int(result.stdout) == threads - 1


@pytest.mark.parametrize("progress", [None, "max"])
def test_exit_while_a_daemon_thread_is_in_a_call(progress):
    result = run_python(f"""
import time
def work():
    with sheaf.options(threads=1, progress={progress}):
        sheaf.linalg.det({ENDLESS})
class SlowExit:
    def __del__(self, sleep=time.sleep): sleep(0.3)
time.slow_exit = SlowExit()
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
""")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("setting", "error"),
    [({"threads": -1}, ValueError), ({"lapack_threshold": 0.5}, TypeError), ({"progress": 1}, TypeError)],
)
def test_bad_options(setting, error):
    with pytest.raises(error, match=f"^{next(iter(setting))}: expected"), sheaf.options(**setting):
        pass


def test_the_wheel_carries_its_libraries():
    package = Path(sheaf.__file__).parent
    listing = subprocess.check_output(["ldd", package / "_native.abi3.so"], text=True)
    outside = {
        line.split(".")[0].strip()
        for line in listing.splitlines()
        if "=>" in line and str(package) not in line
    }
    assert outside <= {"libc", "libm", "libstdc++", "libgcc_s"}
