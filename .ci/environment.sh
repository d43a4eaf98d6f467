# shellcheck shell=bash
# Making and entering conda environments, for ./run and .ci/run.

# make_environment PREFIX FILE: creates PREFIX from FILE, and updates it when FILE has changed.
# An environment that was made some other way is used as it is.
make_environment() {
  local prefix=$1 file=$2 made=$1/.made-from.yml pending=$1-pending tool verb=create
  if [[ -d $prefix/conda-meta && ! -e $pending ]]; then
    if [[ ! -e $made ]] || cmp -s "$file" "$made"; then return; fi
    verb=update
  fi
  if [[ $prefix == *[[:space:]]* ]]; then
    echo "error: conda's compilers do not work under a path with spaces, such as $prefix" >&2
    echo "  hint: set TEXELSCOPE_ENV to a new folder whose path has none" >&2
    return 1
  fi
  if ! tool=$(type -P micromamba || type -P mamba || type -P conda); then
    echo "error: the libraries come from conda-forge, which needs micromamba, mamba or conda on PATH" >&2
    echo "  hint: micromamba is one file and needs no root; see" \
      "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    return 1
  fi
  echo "== Installing $(basename "$file") into $prefix" >&2
  if [[ $verb == create ]]; then
    # What an interrupted installation left is ours to remove; any other folder is not.
    if [[ -e $pending ]]; then rm -rf "$prefix"; fi
    if [[ -e $prefix ]] && ! rmdir "$prefix" 2>/dev/null; then
      echo "error: $prefix is neither empty nor a conda environment" >&2
      return 1
    fi
    mkdir -p "$(dirname "$prefix")"
    touch "$pending"
  fi
  # No CUDA that we can use suits a driver from before 12. Solve as if there were none.
  local cuda=${CONDA_OVERRIDE_CUDA-$(nvidia-smi 2>/dev/null | sed -nE 's/.*CUDA Version: ([0-9]+).*/\1/p')}
  if [[ $cuda =~ ^([0-9]|1[01])(\.|$) ]]; then local -x CONDA_OVERRIDE_CUDA=; fi
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env "$verb" --prefix "$prefix" --file "$file" >&2
  cp "$file" "$made"
  rm -f "$pending"
}

# enter_environment PREFIX: activates it, with no help from the tool that made it.
enter_environment() {
  [[ ${CONDA_PREFIX:-} == "$1" ]] && return
  unset CFLAGS CPPFLAGS CXXFLAGS LDFLAGS
  export CONDA_PREFIX=$1 PATH=$1/bin:$PATH
  local script
  set +eu
  for script in "$1"/etc/conda/activate.d/*.sh; do
    # shellcheck source=/dev/null
    if [[ -e $script ]]; then source "$script" >/dev/null; fi
  done
  set -eu
}
