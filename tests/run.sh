#!/usr/bin/env bash
# Installs the Debian packages that the tests need, then runs them all.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t packages <tests/packages.txt
installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')
missing=()
for package in "${packages[@]}"; do
  grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
done

if ((${#missing[@]})); then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install --yes --no-install-recommends "${missing[@]}"
fi

cargo xtask test
