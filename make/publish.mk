# Generating and publishing. The address is set in metadata.yml and the version in Cargo.toml.

POLICY_VERSION := $(shell sed -n 's/^version = "\(.*\)"$$/\1/p' Cargo.toml)
POLICY_ADDRESS := $(shell sed -n 's/^ *io.kubewarden.policy.ociUrl: //p' metadata.yml)
REGISTRY ?= $(patsubst %/,%,$(dir $(POLICY_ADDRESS)))
CHECKED_REGISTRY = $(if $(findstring ://,$(REGISTRY)),$(error REGISTRY takes HOST/PATH, with no scheme),$(REGISTRY:/=))
NEW_ADDRESS = $(CHECKED_REGISTRY)/$(notdir $(POLICY_ADDRESS))
POLICY_REFERENCE = $(NEW_ADDRESS):v$(POLICY_VERSION)
CHART_PACKAGE := target/spark-sizing-$(POLICY_VERSION).tgz
HELM_FLAGS ?= $(filter --plain-http,$(ORAS_FLAGS))
DIST = spark-sizing-$(POLICY_VERSION)-$(shell rustc --print host-tuple)

.PHONY: generate docs stamp reference push dist test-dist target/chart

generate docs stamp:
	cargo run --quiet --locked --package generate -- $(GENERATE_FLAGS) $(NEW_ADDRESS)
	cargo update --quiet --workspace --manifest-path fuzz/Cargo.toml

# A site stamps the plain files that hold its own settings.
stamp: GENERATE_FLAGS := --keep-edits

reference:
	@echo $(POLICY_REFERENCE)

# The chart as it is published, with the module as its default.
target/chart:
	rm -rf $@ && mkdir -p $(@D) && cp -r deploy/chart $@
	sed 's|^module: .*|module: registry://$(POLICY_REFERENCE)|' deploy/chart/values.yaml > $@/values.yaml

push: annotated-policy.wasm target/chart $(call installed,$(PUSH_TOOLS))
	$(if $(findstring example.com,$(REGISTRY)), \
		$(error $(REGISTRY) is a placeholder: run `make push REGISTRY=HOST/PATH`, or see docs/install.md))
	printf '{}' > target/oci-config.json
	$(PUSH_TOOLS)/bin/oras push $(ORAS_FLAGS) $(POLICY_REFERENCE) \
		--config target/oci-config.json:application/vnd.wasm.config.v1+json \
		annotated-policy.wasm:application/vnd.wasm.content.layer.v1+wasm
	$(PUSH_TOOLS)/bin/helm package target/chart --destination target
	$(PUSH_TOOLS)/bin/helm push $(HELM_FLAGS) $(CHART_PACKAGE) oci://$(CHECKED_REGISTRY)

dist: annotated-policy.wasm target/chart $(RELEASED_COMMAND)
	rm -rf target/dist && mkdir -p target/dist/$(DIST)
	cp -r $^ LICENSE README.md target/dist/$(DIST)
	tar -czf target/dist/$(DIST).tar.gz -C target/dist $(DIST)

# Outside the checkout, as whoever downloads the archive would use it.
test-dist: dist $(call installed,$(PUSH_TOOLS))
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && cd "$$folder" \
		&& tar -xzf $(CURDIR)/target/dist/$(DIST).tar.gz && cd $(DIST) \
		&& cmp annotated-policy.wasm $(CURDIR)/annotated-policy.wasm \
		&& $(PUSH_TOOLS)/bin/helm template spark-sizing chart > policies.yaml \
		&& ./spark-sizing check --policy policies.yaml - < $(CURDIR)/examples/worker-sized.yaml > report \
		&& grep missing-requests report
