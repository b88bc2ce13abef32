#!/usr/bin/env bash
# Runs cargo with a toolchain that can build the module, installing the target if it is missing.
set -euo pipefail

target=wasm32-unknown-unknown
fallback=${XDG_CACHE_HOME:-$HOME/.cache}/spark-sizing-policy/conda/rust-wasm@1.96

if [[ -d $(rustc --print target-libdir --target "$target") ]] || rustup target add "$target"; then
  exec cargo "$@"
fi

if [[ ! -e $fallback/.installed ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "The $target target is missing. Install rustup, or micromamba to get it from conda-forge." >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$fallback" --override-channels --channel conda-forge \
    rust=1.96 "rust-std-$target=1.96"
  touch "$fallback/.installed"
fi
PATH=$fallback/bin:$PATH exec cargo "$@"
