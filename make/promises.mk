# Code written against the released library still compiles, and still works.

RELEASED := 27afcac
SEMVER_CHECKS = $(TOOL_CACHE)/cargo/cargo-semver-checks@0.51.0

.PHONY: test-promises test-released-api test-released-command

test-promises: test-released-api test-released-command

# The release type is stated, since a new 0.x version would otherwise excuse every break.
# It ignores the lock file, so it is kept from dependencies that need a newer compiler.
test-released-api: $(call installed,$(SEMVER_CHECKS))
	CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback \
	$(SEMVER_CHECKS)/bin/cargo-semver-checks semver-checks --package spark-sizing-policy \
		--baseline-rev $(RELEASED) --release-type minor

test-released-command: native
	tools/released-command.sh $(RELEASED) $(abspath $(CARGO_OUT))

# Unoptimised, since it takes far longer to build than to run.
$(TOOL_CACHE)/cargo/%/.installed:
	rm -rf $(@D)
	CARGO_PROFILE_DEV_DEBUG=false cargo install --locked --debug --root $(@D) \
		--version $(lastword $(subst @, ,$*)) $(firstword $(subst @, ,$*))
	touch $@
