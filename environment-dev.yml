# Linters, packaging tools, and Clang for fuzzing. `.ci/run` installs it into .conda-dev/.
channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=22.1
  - clangxx=22.1
  - compiler-rt=22.1
  - ruff=0.16
  - mypy=2.3
  - shellcheck=0.11
  - numpy=2.4
  - pytest=9.1
  - auditwheel=6.6
  - patchelf=0.19
  - rattler-build=0.63
