"""The module inside a program: importing, threads, forks and Ctrl+C."""

import multiprocessing
import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import texelscope as ts

ENDLESS = "size(2**22, 2**22); sum(sin(x * y))"  # days of work, in no memory


def output_of(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_importing_starts_neither_threads_nor_cuda():
    code = """
        import os, numpy
        before = len(os.listdir("/proc/self/task"))
        import texelscope
        assert texelscope.evaluate("1 + 1") == 2
        maps = open("/proc/self/maps").read()
        print(len(os.listdir("/proc/self/task")) - before, "libcuda" in maps, "nvrtc" in maps)
    """
    assert output_of(code) == "0 False False"


def test_ctrl_c_stops_long_work_while_other_threads_run():
    # The signal comes from a Python thread, which could not run if the call kept the lock.
    code = f"""
        import os, signal, threading, texelscope as ts
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for _ in range(2):
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                ts.evaluate({ENDLESS!r})
            except KeyboardInterrupt:
                print("stopped", ts.evaluate("sum(arange(10**6))"))
    """
    assert output_of(code) == "stopped 499999500000\nstopped 499999500000"


def test_threads_share_a_script():
    script = ts.Script("k = param(0); sum(a + k)")
    ones = np.ones((300, 300), np.float32)
    with ThreadPoolExecutor(4) as pool:
        sums = list(pool.map(lambda k: script(a=ones[k % 3 :], k=k), range(120)))
    assert sums == [(300 - k % 3) * 300 * (k + 1) for k in range(120)]


def doubled_total(k):
    return float(ts.evaluate("sum(a * 2)", a=np.full((600, 600), k, np.float32)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers_compute_after_the_parent_has():
    assert doubled_total(1) == 720_000
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(doubled_total, range(4)).get(120) == [720_000 * k for k in range(4)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_data_loaders_workers_sample():
    torch = pytest.importorskip("torch")

    class Shifted(torch.utils.data.Dataset):
        def __len__(self):
            return 6

        def __getitem__(self, k):
            ramp = torch.arange(400.0).expand(400, 400)
            return ts.evaluate("sample(t, x + k / 2, y)", t=ramp, k=k)

    Shifted()[0]
    loader = torch.utils.data.DataLoader(
        Shifted(), 2, num_workers=2, multiprocessing_context="fork", timeout=120
    )
    assert torch.cat(list(loader))[:, 9, 10, 0].tolist() == [10 + k / 2 for k in range(6)]
