#!/bin/sh
# Checks the plugin on this machine's AMD GPUs: the conformance suite, then the
# cases that only AMD GPUs have. It needs the packages of tests/packages.txt.
#
# Usage: check.sh [LAUNCHER]
# LAUNCHER is a program that runs its arguments on an emulator. Sizes are then
# small.
set -eu
if [ $# -gt 1 ]; then
  echo "usage: $0 [LAUNCHER]" >&2
  exit 2
elif [ $# -eq 1 ]; then
  # `ol conform` splits its launcher as a shell would; a variable keeps the path whole.
  OFFLOAD_TEST_LAUNCHER=$(realpath -e -- "$1")
  export OFFLOAD_TEST_LAUNCHER
  # shellcheck disable=SC2016
  set -- --small --time-limit 900 \
    --launcher 'sh -c '\''exec "$OFFLOAD_TEST_LAUNCHER" "$@"'\'' sh'
fi
cd "$(dirname "$0")/.."
OFFLOAD_TEST_PREFIX=${OFFLOAD_TEST_PREFIX:-$(cargo xtask stage)}
export OFFLOAD_TEST_PREFIX
status=0
"$OFFLOAD_TEST_PREFIX/bin/ol" conform --backend amdgpu --require amdgpu "$@" || status=1
cargo test --quiet -p offload-amdgpu-plugin --test devices -- \
  conform --backend amdgpu "$@" gpu. || status=1
exit $status
