# The programs in environment.yml, and the two that conda-forge lacks. Each is installed once,
# outside the checkout, in a folder named for its pins, so that a changed pin installs afresh.

TOOL_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/spark-sizing-policy

PINS := $(firstword $(shell cksum < environment.yml))
TOOLS := $(TOOL_CACHE)/environment/$(PINS)
PUSH_TOOLS := $(TOOL_CACHE)/push/$(PINS)
TEST_REGISTRY := $(TOOL_CACHE)/docker-registry/2.8
CREATE_ENVIRONMENT := micromamba create --quiet --yes --override-channels --channel conda-forge

installed = $(addsuffix /.installed,$(1))

$(TOOLS)/.installed:
	rm -rf $(@D)
	$(CREATE_ENVIRONMENT) --prefix $(@D) --file environment.yml
	touch $@

# Whoever only publishes is spared Java and Kubernetes.
$(PUSH_TOOLS)/.installed:
	rm -rf $(@D)
	$(CREATE_ENVIRONMENT) --prefix $(@D) $(shell grep -oE '(kubernetes-helm|oras)=.*' environment.yml)
	touch $@

# PySpark is a whole Spark, with its Kubernetes client. One environment could hold only one release.
$(TOOL_CACHE)/spark/%/.installed: | $(call installed,$(TOOLS))
	rm -rf $(@D)
	$(TOOLS)/bin/pip install --quiet --no-deps --no-compile --target $(@D) pyspark==$*
	touch $@

# Unpacked, since installing it needs root and starts a service on every address.
$(TEST_REGISTRY)/.installed: APT = apt-get -qq -o Dir::State::Lists=$(@D)/apt \
	-o Dir::Cache=$(@D)/apt -o APT::Sandbox::User=$(shell id -un) -o Debug::NoLocking=true
$(TEST_REGISTRY)/.installed:
	rm -rf $(@D) && mkdir -p $(@D)/apt/partial
	cd $(@D)/apt && $(APT) update && $(APT) download 'docker-registry=$(notdir $(@D)).*'
	dpkg-deb --extract $(@D)/apt/docker-registry_*.deb $(@D)
	rm -rf $(@D)/apt && ln -s usr/bin $(@D)/bin
	touch $@
