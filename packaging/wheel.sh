#!/usr/bin/env bash
# Builds the wheel, gives it the libraries that it needs, and writes it to dist/. `./run wheel`
# calls this from the root, in the project's environment.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
python -m pip wheel --no-build-isolation --no-deps --wheel-dir "$scratch" .

# Highway needs a newer libgcc than manylinux promises. Under another name, that is bundled too.
cp "$CONDA_PREFIX/lib/libhwy.so.1" "$scratch"
cp "$CONDA_PREFIX/lib/libgcc_s.so.1" "$scratch/libgcc_hwy.so.1"
strip "$scratch/libgcc_hwy.so.1"
patchelf --set-soname libgcc_hwy.so.1 "$scratch/libgcc_hwy.so.1"
patchelf --replace-needed libgcc_s.so.1 libgcc_hwy.so.1 "$scratch/libhwy.so.1"

rm -f dist/texelscope-*.whl
LD_LIBRARY_PATH=$scratch auditwheel repair --plat manylinux_2_28_x86_64 --only-plat \
  --wheel-dir dist "$scratch"/*.whl
