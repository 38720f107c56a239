#!/bin/sh
# Counts the instructions that a queued launch executes on the calling thread,
# those in the HSA runtime included, for Debian's liboffload-22 and for ours.
#
# Usage: instructions.sh TARGET [LAUNCHER...]
# TARGET is the GPU's, such as gfx942. LAUNCHER runs a program on an emulator.
set -eu
target=${1:?usage: instructions.sh TARGET [LAUNCHER...]}
shift
here=$(dirname "$(realpath "$0")")
launches=1000
ours=${OFFLOAD_TEST_PREFIX:-$(cd "$here" && cargo xtask stage --release)}
llvm=/usr/lib/llvm-22
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

clang-22 --target=amdgcn-amd-amdhsa -mcpu="$target" -mcode-object-version=5 -O2 \
  -ffreestanding -nogpulib -nostdlib "$here/add.c" -o "$scratch/image"

# Arguments: the library's prefix, then the launcher.
count() {
  prefix=$1
  shift
  cc -O2 -Wall -Wextra -Werror -I"$llvm/include/offload" "$here/launches.c" \
    "$prefix/lib/libLLVMOffload.so.22.1" -Xlinker -rpath -Xlinker "$prefix/lib" \
    -o "$scratch/launches"
  "$@" valgrind --quiet --tool=callgrind --fair-sched=yes --toggle-collect=queueLaunches \
    --callgrind-out-file="$scratch/profile" "$scratch/launches" "$scratch/image" $launches
  awk -v launches=$launches '/^totals:/ { print int($2 / launches) }' "$scratch/profile"
}

count "$llvm" "$@" >"$scratch/llvm"
count "$ours" "$@" >"$scratch/ours"
cat "$scratch/llvm" "$scratch/ours" | xargs | awk '{
  printf "instructions per queued launch: LLVM 22 %d, ours %d, ratio %.3f\n", $1, $2, $2 / $1
}'
