"""Times Texelscope beside its peers on random data, after checking that their results agree."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from peers import PEERS
from workloads import WORKLOADS, Array, Workload

SIZES = {"cuda": (7680, 4320), "cpu": (3840, 2160)}


def run_texelscope(
    options: argparse.Namespace, workload: Workload, inputs: dict[str, Array]
) -> tuple[dict[str, Any], Array]:
    with tempfile.TemporaryDirectory() as folder:
        source = ["-e", workload.script, "--backend", options.backend]
        for name, array in inputs.items():
            np.save(Path(folder, name), array)
            source += ["-i", f"{name}={folder}/{name}.npy"]
        report = json.loads(subprocess.check_output([options.program, "bench", *source, "--json"]))
        subprocess.check_call([options.program, "eval", *source, "-o", f"{folder}/out.npy"])
        return report, np.load(Path(folder, "out.npy"))


def count_misses(ours: Array, theirs: Array, tolerance: float) -> int:
    # Peers compute the moment of inertia, and not its derivative.
    error = abs(ours[0] / theirs - 1) if theirs.ndim == 0 else np.abs(ours - theirs)
    return int(np.count_nonzero(~(error <= tolerance)))


def measure(options: argparse.Namespace, workload: Workload) -> dict[str, Any]:
    inputs = workload.inputs(*SIZES[options.backend])
    report, ours = run_texelscope(options, workload, inputs)
    times = {"Texelscope": report["median_ms"], "copy": report["copy_ms"]}
    misses = {}
    for name, peer in PEERS[options.backend].items():
        skipped = {name, f"{workload.name}:{name}"} & set(options.skip)
        if skipped or not (runner := peer(workload, inputs)):
            continue
        tolerance = max(workload.tolerance, runner.tolerance)
        misses[name] = count_misses(ours, runner.to_numpy(runner.run()), tolerance)
        if misses[name] > runner.outliers:
            sys.exit(f"{workload.name}: {name} differs from Texelscope at {misses[name]} elements")
        times[name] = runner.median_ms(options.backend == "cuda")
    row = {"workload": workload.name, "device": report["device"]}
    return row | {"compile_ms": report["compile_ms"], "ms": times, "misses": misses}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=SIZES)
    parser.add_argument("--program", default="build/texelscope")
    parser.add_argument("--only", nargs="+", choices=[workload.name for workload in WORKLOADS])
    parser.add_argument("--skip", nargs="+", default=[], metavar="[WORKLOAD:]PEER")
    options = parser.parse_args()
    for workload in WORKLOADS:
        if not options.only or workload.name in options.only:
            print(json.dumps(measure(options, workload)), flush=True)


if __name__ == "__main__":
    main()
