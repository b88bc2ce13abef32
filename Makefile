WASM_TARGET := wasm32-unknown-unknown
CARGO_OUT := $(or $(CARGO_TARGET_DIR),target)
NATIVE_OUT := $(abspath $(CARGO_OUT))/debug
RELEASED_COMMAND := $(CARGO_OUT)/release/spark-sizing
WASM_OUT := $(CARGO_OUT)/$(WASM_TARGET)/module
# Under `make --jobs`, Cargo would look for make's job server, and warn that it is closed.
OWN_JOBS := MAKEFLAGS= MFLAGS=
WASM_CARGO := $(OWN_JOBS) xtask/wasm-cargo.sh
WASM_FLAGS := --locked --profile module --target $(WASM_TARGET)
ANNOTATE := cargo run --quiet --locked --package xtask --bin annotate --
BASELINES := target/baselines/empty.wasm target/baselines/typed.wasm
RECORDED_REQUESTS := target/recorded-requests
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/targets/*.rs)))

.DELETE_ON_ERROR:
.PHONY: native $(RELEASED_COMMAND) demo demo-host fmt test test-oracle lint bench bench-dump fuzz clean

annotated-policy.wasm: policy.wasm metadata.yml
	$(ANNOTATE) $< metadata.yml $@

# Built as a cdylib alone, since Cargo skips link-time optimisation for a crate that is also an rlib.
policy.wasm: Cargo.toml Cargo.lock .cargo/config.toml $(shell find src crates -name '*.rs')
	$(WASM_CARGO) rustc $(WASM_FLAGS) --package spark-sizing-policy --lib --crate-type cdylib
	cp $(WASM_OUT)/spark_sizing_policy.wasm $@

target/baselines/%.wasm: xtask/baselines/src/%.rs Cargo.lock metadata.yml
	$(WASM_CARGO) build $(WASM_FLAGS) --package baselines --example $*
	mkdir -p $(@D)
	$(ANNOTATE) $(WASM_OUT)/examples/$*.wasm metadata.yml $@

include make/tools.mk make/publish.mk make/e2e.mk

# Everything at once: a narrower selection changes crates' features, and so compiles Wasmtime again.
native:
	cargo build --locked --workspace --all-targets

$(RELEASED_COMMAND):
	cargo build --locked --release

# The module's last steps use one core, so its host is built meanwhile.
demo:
	@$(MAKE) --no-print-directory --jobs=2 policy.wasm demo-host
	@$(CARGO_OUT)/demo/demo

demo-host:
	$(OWN_JOBS) cargo build --locked --profile demo --package xtask --bin demo

# The tests save each request on which the module acts, for e2e-tests/tests/test_conditions.py.
test: annotated-policy.wasm
	rm -rf $(RECORDED_REQUESTS) && mkdir -p $(RECORDED_REQUESTS)
	RECORDED_REQUESTS=$(abspath $(RECORDED_REQUESTS)) cargo test --locked --workspace
	touch $(RECORDED_REQUESTS)/.complete

$(RECORDED_REQUESTS)/.complete: annotated-policy.wasm $(shell find tests/policy -name '*.rs')
	$(MAKE) test

# The fuzz targets are only as good as the checks that they share.
test-oracle:
	cargo test --locked --manifest-path fuzz/Cargo.toml --lib

fmt:
	cargo fmt --all
	cargo fmt --manifest-path fuzz/Cargo.toml

lint: lint-e2e
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(WASM_CARGO) clippy $(WASM_FLAGS) --package spark-sizing-policy --lib -- -D warnings
	$(WASM_CARGO) clippy $(WASM_FLAGS) --package baselines --examples -- -D warnings
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --all-targets -- -D warnings
	$(TOOLS)/bin/shellcheck .ci/run xtask/*.sh

bench: annotated-policy.wasm $(BASELINES) native
	$(NATIVE_OUT)/bench $(BASELINES)

bench-dump: native $(RELEASED_COMMAND)
	$(NATIVE_OUT)/bench-dump $(RELEASED_COMMAND) $(CARGO_OUT)

# The library has no unsafe code, so no sanitizer is needed, and so no nightly compiler.
fuzz:
	command -v cargo-fuzz >/dev/null || cargo install --locked cargo-fuzz
	cargo run --quiet --locked --manifest-path fuzz/Cargo.toml --example seed
	for target in $(FUZZ_TARGETS); do \
		cargo fuzz run --sanitizer none --debug-assertions $$target -- -dict=fuzz/words.dict \
			-max_total_time=$(FUZZ_SECONDS) -max_len=16384 -timeout=2 || exit; \
	done

clean:
	cargo clean
	rm -rf *.wasm target/baselines
