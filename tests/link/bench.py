"""Times `ts.show` of a 3840x2160 RGBA float32 CUDA tensor, with a served viewer taking the frames.

Usage: bench.py PROGRAM. It needs PyTorch, and prints JSON.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import texelscope as ts
import torch


def host_time(call: Callable[[], object], runs: int) -> dict[str, float]:
    times = []
    for _ in range(runs + 5):
        torch.cuda.synchronize()
        due = time.perf_counter() + 0.01
        while time.perf_counter() < due:  # a training loop's thread does not sleep either
            pass
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1000)
    times = sorted(times[5:])
    return {"median_ms": statistics.median(times), "p95_ms": times[runs * 95 // 100], "runs": runs}


def main(program: str) -> None:
    frame = torch.rand(2160, 3840, 4, device="cuda")
    planes = frame.permute(2, 0, 1)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"TEXELSCOPE_SOCKET": f"{folder}/link", "XDG_STATE_HOME": folder}
        with subprocess.Popen([program, "serve"], stdout=subprocess.PIPE) as viewer:
            try:
                assert viewer.stdout and viewer.stdout.readline()
                ts.show(frame, "frame")
                time.sleep(3)  # while the viewer starts CUDA
                rows = {
                    "show": host_time(lambda: ts.show(frame, "frame"), 200),
                    "show_strided": host_time(lambda: ts.show(planes, "frame"), 200),
                    "cpu": host_time(frame.cpu, 10),
                }
                assert ts.flush()
            finally:
                viewer.terminate()
    print(json.dumps(rows, indent=2))


if __name__ == "__main__":
    main(sys.argv[1])
