# The end-to-end suite, and what else needs its programs.

E2E_SPARK_4 := $(TOOL_CACHE)/spark/4.3.0
E2E_SPARK_3 := $(TOOL_CACHE)/spark/3.5.10
# The newest of each release line of Spark that is on PyPI.
FIDELITY_SPARKS := $(addprefix $(TOOL_CACHE)/spark/,3.5.10 4.0.5 4.1.4 4.2.1 4.3.0)
WITH_TOOLS := PATH="$(TOOLS)/bin:$(TEST_REGISTRY)/bin:$$PATH"
WITH_SPARKS := SPARK_4_HOME=$(E2E_SPARK_4)/pyspark SPARK_3_HOME=$(E2E_SPARK_3)/pyspark
PYTEST = cd e2e-tests && $(WITH_TOOLS) $(WITH_SPARKS) POLICY_RUNNER=$(NATIVE_OUT)/policy-runner \
	RECORDED_REQUESTS=$(abspath $(RECORDED_REQUESTS)) \
	SPARK_SIZING=$(NATIVE_OUT)/spark-sizing pytest
LATENCY_MODULES := $(addprefix target/baselines/,empty.wasm skim.wasm typed.wasm) annotated-policy.wasm

.PHONY: e2e-tests e2e-tools fidelity lint-e2e bench-latency bench-recommend

e2e-tests: annotated-policy.wasm native e2e-tools $(RECORDED_REQUESTS)/.complete
	$(PYTEST) $(PYTEST_ARGS)

fidelity: export E2E_CASES ?= 200
fidelity: export E2E_SPARK_HOMES := $(addsuffix /pyspark,$(FIDELITY_SPARKS))
fidelity: annotated-policy.wasm native e2e-tools $(call installed,$(FIDELITY_SPARKS))
	$(PYTEST) tests/test_random_confs.py $(PYTEST_ARGS)

e2e-tools: $(call installed,$(TOOLS) $(PUSH_TOOLS) $(TEST_REGISTRY) $(E2E_SPARK_4) $(E2E_SPARK_3))

lint-e2e: $(call installed,$(TOOLS))
	cd e2e-tests && $(TOOLS)/bin/ruff format --check && $(TOOLS)/bin/ruff check
	cd e2e-tests && $(TOOLS)/bin/mypy
	$(WITH_TOOLS) actionlint

bench-latency: $(LATENCY_MODULES) $(call installed,$(TOOLS) $(PUSH_TOOLS) $(TEST_REGISTRY))
	$(WITH_TOOLS) python e2e-tests/bench_latency.py $(LATENCY_MODULES)
	$(WITH_TOOLS) python e2e-tests/bench_creation.py $(firstword $(LATENCY_MODULES))

bench-recommend: $(RELEASED_COMMAND) $(call installed,$(TOOLS) $(E2E_SPARK_4) $(E2E_SPARK_3))
	$(WITH_TOOLS) $(WITH_SPARKS) SPARK_SIZING=$(abspath $(RELEASED_COMMAND)) \
		sh -c 'python e2e-tests/bench_log_reading.py && python e2e-tests/bench_recommend.py $(BENCH_ARGS)'
