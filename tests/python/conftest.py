"""The array libraries under test, each on each of its devices."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def skip_without_gpu(reason: str) -> None:
    (pytest.fail if os.environ.get("TEXELSCOPE_REQUIRE_GPU") else pytest.skip)(reason)


def on_gpu(name: str) -> Any:
    """The library, if it is installed and sees a GPU."""
    try:
        module = importlib.import_module(name)
    except ImportError:
        skip_without_gpu(f"{name} is not installed")
    if not (module.default_backend() == "gpu" if name == "jax" else module.cuda.is_available()):
        skip_without_gpu(f"{name} sees no GPU")
    return module


@dataclass
class Library:
    name: str
    array: Callable[[Any], Any]
    host: Callable[[Any], Any]


@pytest.fixture(params=["numpy", "torch", "jax", "torch-gpu", "cupy-gpu", "jax-gpu"])
def library(request: pytest.FixtureRequest) -> Library:
    name, _, gpu = request.param.partition("-")
    module = on_gpu(name) if gpu else pytest.importorskip(name)
    if name == "torch":
        device = "cuda" if gpu else "cpu"
        return Library(name, lambda a: module.tensor(a, device=device), lambda t: t.cpu().numpy())
    if name == "jax":
        place = module.devices("gpu" if gpu else "cpu")[0]
        return Library(name, lambda a: module.device_put(a, place), np.asarray)
    return Library(name, module.array, module.asnumpy if gpu else np.asarray)


@pytest.fixture
def gpu() -> Callable[[str], Any]:
    return on_gpu
