#!/bin/sh
# Compiles the demo for GPUs into FOLDER (default: images/ beside this script), so that building
# `ol` needs no LLVM. A test compares the committed files with fresh ones.
set -eu
here=$(dirname "$0")
folder=${1:-$here/images}

compile() {
  clang-22 -O2 -Wall -Wextra -Werror -ffreestanding -nogpulib -fno-ident \
    -I "$here/../../../offload-api/include" "$here/relax.c" "$@"
}

# The driver compiles PTX for its card and any later one. From sm_70 on, barriers are cheaper.
for target in sm_50 sm_70; do
  compile --target=nvptx64-nvidia-cuda -march="$target" --cuda-feature=+ptx63 -S \
    -o "$folder/$target.ptx"
done

for target in gfx908 gfx90a gfx9-4-generic gfx10-3-generic gfx11-generic gfx12-generic; do
  image=$folder/$target.hsaco
  compile --target=amdgcn-amd-amdhsa -mcpu="$target" -mcode-object-version=6 -nostdlib -o "$image"
  llvm-objcopy-22 --strip-all --remove-section=.comment "$image"
  chmod a-x "$image"
done
