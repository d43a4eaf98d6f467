#!/usr/bin/env bash
# Builds the wheel, gives it the libraries that it needs, and writes it to dist/. `./run wheel`
# calls this from the root, in the project's environment.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
python -m pip wheel --no-build-isolation --no-deps --wheel-dir "$scratch" .

rm -f dist/texelscope-*.whl
auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --wheel-dir dist "$scratch"/*.whl
