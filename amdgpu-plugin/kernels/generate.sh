#!/bin/sh
# Compiles the built-in kernels into FOLDER (default: beside this script).
# A test compares the committed files with fresh ones.
set -eu
here=$(dirname "$0")
folder=${1:-$here}
for target in gfx9-generic gfx908 gfx90a gfx9-4-generic \
  gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic; do
  clang-22 --target=amdgcn-amd-amdhsa -mcpu="$target" -mcode-object-version=6 \
    -O2 -Wall -Wextra -Werror -ffreestanding -nogpulib -nostdlib \
    "$here/builtin.c" -o "$folder/$target.hsaco"
  # The comment names the compiler's build, which changes more often than its code.
  llvm-objcopy-22 --strip-all --remove-section=.comment "$folder/$target.hsaco"
  chmod a-x "$folder/$target.hsaco"
done
