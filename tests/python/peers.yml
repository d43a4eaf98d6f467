# The array libraries that tests/python skips without. `.ci/run` installs it into .conda-peers/.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pytorch-cpu=2.13
  - pip
  - scipy=1.17
  - pillow=12.3
  - pytest=9.1
  - pip: [jax==0.11.*]
