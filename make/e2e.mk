# The end-to-end suite and the tools that it needs. Each tool is installed once, outside the
# checkout, in a folder named for its version, so that a changed pin installs afresh.

TOOL_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/spark-sizing-policy

conda_tools = $(addprefix $(TOOL_CACHE)/conda/,$(1))
installed = $(addsuffix /.installed,$(1))
path_with = PATH="$(subst /bin ,/bin:,$(addsuffix /bin,$(1))):$$PATH"

ORAS := $(call conda_tools,oras@1.2.3)
HELM := $(call conda_tools,kubernetes-helm@4.2.0)
E2E_LINTERS := $(call conda_tools,actionlint@1.7.12 shellcheck@0.11.0)
E2E_PYTHON := $(TOOL_CACHE)/python/$(firstword $(shell cksum < e2e-tests/requirements.txt))
E2E_SPARK_4 := $(TOOL_CACHE)/spark/4.3.0
E2E_SPARK_3 := $(TOOL_CACHE)/spark/3.5.10
E2E_PROGRAMS := $(ORAS) $(HELM) $(TOOL_CACHE)/docker-registry/2.8 $(call conda_tools, \
	etcd@3.4.16 kubernetes-server@1.34.3 kubernetes-client@1.34.3 openjdk@17.0.18)
# The newest of each release line of Spark that is on PyPI.
FIDELITY_SPARKS := $(addprefix $(TOOL_CACHE)/spark/,3.5.10 4.0.5 4.1.4 4.2.1 4.3.0)
RECORDED_REQUESTS := target/recorded-requests
PYTEST = cd e2e-tests && $(call path_with,$(E2E_PROGRAMS)) POLICY_RUNNER=$(NATIVE_OUT)/policy-runner \
	SPARK_4_HOME=$(E2E_SPARK_4)/pyspark SPARK_3_HOME=$(E2E_SPARK_3)/pyspark \
	RECORDED_REQUESTS=$(abspath $(RECORDED_REQUESTS)) \
	SPARK_SIZING=$(NATIVE_OUT)/spark-sizing $(E2E_PYTHON)/bin/pytest
LATENCY_MODULES := $(addprefix target/baselines/,empty.wasm skim.wasm typed.wasm) annotated-policy.wasm

.PHONY: e2e-tests e2e-tools fidelity lint-e2e bench-latency

e2e-tests: annotated-policy.wasm native e2e-tools $(RECORDED_REQUESTS)/.complete
	$(PYTEST) $(PYTEST_ARGS)

fidelity: export E2E_CASES ?= 200
fidelity: export E2E_SPARK_HOMES := $(addsuffix /pyspark,$(FIDELITY_SPARKS))
fidelity: annotated-policy.wasm native e2e-tools $(call installed,$(FIDELITY_SPARKS))
	$(PYTEST) tests/test_random_confs.py $(PYTEST_ARGS)

# Each request of the Rust tests on which the module acts, for tests/test_conditions.py.
$(RECORDED_REQUESTS)/.complete: annotated-policy.wasm $(shell find tests/policy -name '*.rs')
	rm -rf $(@D) && mkdir -p $(@D)
	RECORDED_REQUESTS=$(abspath $(@D)) cargo test --quiet --locked --workspace --test policy
	touch $@

e2e-tools: $(call installed,$(E2E_PYTHON) $(E2E_PROGRAMS) $(E2E_SPARK_4) $(E2E_SPARK_3))

lint-e2e: $(call installed,$(E2E_PYTHON) $(E2E_LINTERS))
	cd e2e-tests && $(E2E_PYTHON)/bin/ruff format --check && $(E2E_PYTHON)/bin/ruff check
	cd e2e-tests && $(E2E_PYTHON)/bin/mypy
	$(call path_with,$(E2E_LINTERS)) actionlint

bench-latency: $(LATENCY_MODULES) $(call installed,$(E2E_PYTHON) $(E2E_PROGRAMS))
	$(E2E_PYTHON)/bin/python e2e-tests/bench_latency.py $(LATENCY_MODULES)
	$(call path_with,$(E2E_PROGRAMS)) $(E2E_PYTHON)/bin/python e2e-tests/bench_creation.py \
		$(firstword $(LATENCY_MODULES))

$(TOOL_CACHE)/conda/%/.installed:
	@command -v micromamba >/dev/null || \
		{ echo "micromamba is needed to install $* from conda-forge, and is not on PATH" >&2; exit 1; }
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(@D) --override-channels --channel conda-forge $(subst @,=,$*)
	touch $@

$(TOOL_CACHE)/python/%/.installed:
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --requirement e2e-tests/requirements.txt
	touch $@

# PySpark is a whole Spark, with its Kubernetes client.
$(TOOL_CACHE)/spark/%/.installed: | $(call installed,$(E2E_PYTHON))
	rm -rf $(@D)
	$(E2E_PYTHON)/bin/pip install --quiet --no-deps --no-compile --target $(@D) pyspark==$*
	touch $@

# Unpacked, since installing it needs root and starts a service on every address.
$(TOOL_CACHE)/docker-registry/%/.installed: APT = apt-get -qq -o Dir::State::Lists=$(@D)/apt \
	-o Dir::Cache=$(@D)/apt -o APT::Sandbox::User=$(shell id -un) -o Debug::NoLocking=true
$(TOOL_CACHE)/docker-registry/%/.installed:
	@command -v apt-get >/dev/null || \
		{ echo "the test registry is Debian's docker-registry, and apt-get is not on PATH" >&2; exit 1; }
	rm -rf $(@D) && mkdir -p $(@D)/apt/partial
	cd $(@D)/apt && $(APT) update && $(APT) download 'docker-registry=$*.*'
	dpkg-deb --extract $(@D)/apt/docker-registry_*.deb $(@D)
	rm -rf $(@D)/apt && ln -s usr/bin $(@D)/bin
	touch $@
