# Publishing. The address is set in metadata.yml and the version in Cargo.toml.

POLICY_VERSION := $(shell sed -n 's/^version = "\(.*\)"$$/\1/p' Cargo.toml)
POLICY_ADDRESS := $(shell sed -n 's/^ *io.kubewarden.policy.ociUrl: //p' metadata.yml)
REGISTRY ?= $(patsubst %/,%,$(dir $(POLICY_ADDRESS)))
CHECKED_REGISTRY = $(if $(findstring ://,$(REGISTRY)),$(error REGISTRY takes HOST/PATH, with no scheme),$(REGISTRY:/=))
NEW_ADDRESS = $(CHECKED_REGISTRY)/$(notdir $(POLICY_ADDRESS))
POLICY_REFERENCE = $(NEW_ADDRESS):v$(POLICY_VERSION)
CHART_PACKAGE := target/spark-sizing-$(POLICY_VERSION).tgz
HELM_FLAGS ?= $(filter --plain-http,$(ORAS_FLAGS))

.PHONY: push reference stamp

push: annotated-policy.wasm $(call installed,$(ORAS) $(HELM)) ## Push the module and the chart to REGISTRY
	$(if $(findstring example.com,$(REGISTRY)), \
		$(error $(REGISTRY) is a placeholder: run `make push REGISTRY=HOST/PATH`, or see docs/releasing.md))
	mkdir -p target && printf '{}' > target/oci-config.json
	$(ORAS)/bin/oras push $(ORAS_FLAGS) $(POLICY_REFERENCE) \
		--config target/oci-config.json:application/vnd.wasm.config.v1+json \
		annotated-policy.wasm:application/vnd.wasm.content.layer.v1+wasm
	rm -rf target/chart && cp -r deploy/chart target/chart
	perl -pi -e 's{^module: .*}{module: registry://$(POLICY_REFERENCE)}' target/chart/values.yaml
	$(HELM)/bin/helm package target/chart --destination target
	$(HELM)/bin/helm push $(HELM_FLAGS) $(CHART_PACKAGE) oci://$(CHECKED_REGISTRY)

reference:
	@echo $(POLICY_REFERENCE)

stamp: ## Copy the address, the version and questions-ui.yml to the files that repeat them
	perl -pi -e 's{(io.kubewarden.policy.ociUrl): .*}{$$1: $(NEW_ADDRESS)}' metadata.yml
	perl -0pi -e 's{(name = "spark-sizing-policy"\nversion = ).*}{$$1"$(POLICY_VERSION)"}' fuzz/Cargo.lock
	perl -pi -e 's{(module: registry://|image: ).*}{$${1}$(POLICY_REFERENCE)}' \
		artifacthub-pkg.yml policy.yaml deploy/*.yaml deploy/validate-only/*.yaml
	perl -pi -e 's{^(version|appVersion| *io.kubewarden.policy.version): .*}{$$1: $(POLICY_VERSION)}' \
		artifacthub-pkg.yml metadata.yml deploy/chart/Chart.yaml
	perl -0pi -e 's{(kubewarden/questions-ui: .\n).*}{$$1}s' artifacthub-pkg.yml
	sed 's/^./    &/' questions-ui.yml >> artifacthub-pkg.yml
