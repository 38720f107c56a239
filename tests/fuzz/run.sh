#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh [SECONDS [TARGET...]]
#
# Fuzzes each target (ten minutes by default), starting from real images of the conformance
# kernels. It needs `cargo install cargo-fuzz` and the packages of tests/packages.txt. Put other
# images, such as nvcc's fat binaries, in target/fuzz/corpus/TARGET.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(container host_image cuda_image amdgpu_image)

prefix=${OFFLOAD_TEST_PREFIX:-$(cargo xtask stage)}
corpus=target/fuzz/corpus
mkdir -p "$corpus"/{container,host_image,cuda_image,amdgpu_image}
for name in basic lifetime; do
  compile() { "$prefix/bin/ol-cc" "tests/conformance/kernels/$name.c" "$@"; }
  compile --target host -o "$corpus/host_image/$name"
  compile --target sm_90 -o "$corpus/cuda_image/$name"
  compile --target gfx942 -o "$corpus/amdgpu_image/$name"
done
compile --target sm_90 --target gfx942 -o "$corpus/container/binaries"
bundle() {
  clang-offload-bundler-22 --type=o --targets=hipv4-amdgcn-amd-amdhsa--gfx942 \
    --input="$corpus/cuda_image/lifetime" "$@"
}
bundle --output="$corpus/container/bundle"
bundle --output="$corpus/container/compressed" --compress

# The parsers are safe Rust, so overflow checks find more than a sanitizer would.
for target in "${targets[@]}"; do
  cargo fuzz run --fuzz-dir tests/fuzz --target-dir target/fuzz --sanitizer none \
    --debug-assertions --release "$target" "$corpus/$target" -- \
    -max_total_time="$seconds" -timeout=20 -rss_limit_mb=4096 -artifact_prefix=target/fuzz/
done
