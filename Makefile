# `make help` lists the targets. Recipes are silent and progress goes to stderr, so that stdout holds results alone.
MAKEFLAGS += --no-print-directory --no-builtin-rules
.SILENT:
.DELETE_ON_ERROR:
.DEFAULT_GOAL := help

TENANT ?= examples/single-cluster/tenants/shop.yaml
PLATFORM ?= examples/single-cluster/platform
PEERS ?=
OBSERVED ?=

REGISTRY ?= localhost:5000
VERSION ?= $(shell git describe --tags --match 'v[0-9]*.[0-9]*.[0-9]*' --dirty 2>/dev/null || echo v0.0.0-dev)
DIST ?= dist
FUNCTION_PLATFORMS ?= linux/amd64 linux/arm64
CLI_PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
PROVIDER_REGISTRY ?= xpkg.crossplane.io/crossplane-contrib

LEASEHOLD_SCHEMAS ?= .cache/schemas
RUN ?= .
PACKAGES ?= ./...
COUNT ?= 1
SHUFFLE ?= off
SEED ?= 1
SEEDS ?= 1
FULL ?= $(LEASEHOLD_FULL)

# quote makes one shell word of a variable, whatever characters it holds.
quote = '$(subst ','\'',$(value $(1)))'
unexport TENANT PLATFORM PEERS OBSERVED DIST RUN
export LEASEHOLD_SCHEMAS
export LEASEHOLD_FULL := $(filter-out 0,$(FULL))

# Each folder is named after its program's version, so that a new version is installed afresh. The emulator's corrections and
# the scan's findings hold for one version of moto and of trivy, so those two come first on PATH.
MOTO := 5.1.22
AWS_PROVIDER := 6.34.0
TRIVY := 0.70.0
AWS_CLI := 2
FROM_CONDA := test/tools/install-from-conda.sh
export PATH := $(PATH):$(CURDIR)/.cache/bin:$(CURDIR)/.cache/kubernetes/bin:$(CURDIR)/.cache/aws-cli-$(AWS_CLI)/bin
export PATH := $(CURDIR)/.cache/moto-$(MOTO)/bin:$(CURDIR)/.cache/trivy-$(TRIVY)/bin:$(PATH):$(CURDIR)/.cache/aws-provider-$(AWS_PROVIDER)/bin

GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
TOOLS_GO := GOTOOLCHAIN=go1.27.3 go
OTHER_FUNCTIONS := .cache/bin/function-patch-and-transform .cache/bin/function-go-templating
override VERSION := $(VERSION)

.PHONY: help sandbox render test e2e conformance conformance-aws conformance-kubernetes lint bench generate build tools schemas package publish clean FORCE

help: ## List the targets
	awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-22s %s\n", $$1, $$2 }' Makefile

sandbox: ## Run a local cluster with Leasehold installed and AWS emulated, until Ctrl-C: [HOST_NETWORK=1]
	exec test/conformance/cmd/sandbox/run.sh $(if $(filter-out 0,$(HOST_NETWORK)),-host-network)

render: tools bin/function-leasehold .cache/bin/render ## Print what a claim composes: [TENANT=file] [PLATFORM=dir] [PEERS=path] [OBSERVED=path]
	exec .cache/bin/render -tenant $(call quote,TENANT) -platform $(call quote,PLATFORM) -peers $(call quote,PEERS) -observed $(call quote,OBSERVED)

# Go's timeout covers all of a package's repeats, so it grows with them.
test: iam-simulator ## Run the tests that need no control plane: [RUN=regexp] [PACKAGES=./...] [COUNT=n] [SHUFFLE=on] [SEED=n] [SEEDS=n] [FULL=1]
	LEASEHOLD_SEED=$(call quote,SEED) LEASEHOLD_SEEDS=$(call quote,SEEDS) go test -count $(call quote,COUNT) -shuffle $(call quote,SHUFFLE) \
		-timeout $$(($(if $(LEASEHOLD_FULL),60,10) * $(COUNT) * $(SEEDS)))m -run $(call quote,RUN) $(PACKAGES)
	test -d "$$LEASEHOLD_SCHEMAS/provider-aws" || echo 'Tests that need the upstream schemas skip until you run "make schemas".' >&2
	test -d test/iamsim/node_modules/@cloud-copilot || echo 'Tests that need the IAM simulator skip until Node.js 20 and npm can install it.' >&2

e2e: tools .cache/bin/function-go-templating kubernetes schemas-if-missing released-sources ## Run the tests of `make render`, and those on a real control plane and registry: [RUN=regexp] [FULL=1]
	go test -tags e2e -count 1 -p 1 -timeout 60m -run $(call quote,RUN) ./test/render/... ./test/release/... ./test/controlplane/... ./test/e2e/...

# The halves take turns even under -j, because each fills a small machine.
conformance: ## Show our output to its real consumers, in the two halves below: [RUN=regexp] [FULL=1]
	$(MAKE) conformance-aws
	$(MAKE) conformance-kubernetes

CONFORMANCE_TEST = LEASEHOLD_TARGET=$@ LEASEHOLD_SEED=$(call quote,SEED) LEASEHOLD_SEEDS=$(call quote,SEEDS) \
	go -C test/conformance test -tags conformance -count 1 -timeout 60m -run $(call quote,RUN)
KUBERNETES_HALF := flows cilium node packets logins engines gitops

conformance-aws: sandbox-needs conformance-programs iam-simulator bin/leasehold ## The real AWS provider, SDK and trivy, on an emulator
	$(CONFORMANCE_TEST) $$(go -C test/conformance list -tags conformance ./... | grep -v $(patsubst %,-e '/conformance/%\>',$(KUBERNETES_HALF)))

conformance-kubernetes: platform-needs node-programs cilium-programs engine-programs store-programs iam-simulator .cache/bin/release bin/leasehold ## Real pods and packets, PostgreSQL and Valkey, Cilium's engine, Argo CD and Flux
	go test -tags conformance -count 1 -run $(call quote,RUN) ./fn/internal/logins/postgres
	$(CONFORMANCE_TEST) -p 1 $(patsubst %,./%/...,$(KUBERNETES_HALF))

# Cached findings carry the paths of the checkout that made them, and exclusions go by path, so checkouts share no cache.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
lint: ## Run the linters
	command -v golangci-lint >/dev/null || { \
		echo 'Building golangci-lint; this happens once.' >&2; \
		GOBIN="$$PWD/.cache/bin" go install $(GOLANGCI_LINT); }
	golangci-lint run ./...
	for module in test/conformance test/tools/cilium test/tools/kube-router; do (cd $$module && golangci-lint run ./...) || exit 1; done

bench: build tools $(OTHER_FUNCTIONS) released-sources ## Run the benchmarks against their targets: [RUN=regexp] [RECORD=1]
	$(MAKE) kubernetes schemas-if-missing || echo 'Only the benchmarks that need no control plane can run.' >&2
	go build -o .cache/bin/floor ./test/bench/cmd/floor
	go test -tags bench -count 1 -timeout 3h -v -run $(call quote,RUN) ./test/bench $(if $(RECORD),-record)

generate: ## Regenerate the DeepCopy methods, the XRDs, the input CRD and the reference docs
	go generate ./...

build: bin/function-leasehold bin/leasehold ## Build bin/function-leasehold and bin/leasehold

tools: bin/crossplane bin/crossplane-core ## Build the pinned Crossplane CLI and core into bin/

schemas: ## Download the pinned upstream schemas that tests check against
	go run ./test/upstream/cmd/download $(call quote,LEASEHOLD_SCHEMAS)

package: ## Build the packages, install.yaml and CLI archives into dist/: REGISTRY=... VERSION=...

publish: ## Build the packages and push them: REGISTRY=... VERSION=...

package publish: bin/crossplane .cache/bin/release
	exec .cache/bin/release -registry $(call quote,REGISTRY) -version $(call quote,VERSION) -dist $(call quote,DIST) \
		-function-platforms $(call quote,FUNCTION_PLATFORMS) -cli-platforms $(call quote,CLI_PLATFORMS) \
		-provider-registry $(call quote,PROVIDER_REGISTRY) $(if $(filter publish,$@),-push)

ifeq ($(filter publish,$(MAKECMDGOALS))$(origin REGISTRY),publishfile)
$(error make publish needs REGISTRY, as in REGISTRY=registry.example.com/platform VERSION=v1.0.0)
endif

clean: ## Remove everything built or downloaded
	rm -rf bin dist .cache test/iamsim/node_modules

include $(wildcard test/tools/*.mk)

# Go knows what is stale, so these always ask it.
bin/function-leasehold bin/leasehold: FORCE
	test -e $@ || echo 'Building $@.' >&2
	go build -ldflags '-X leasehold.dev/leasehold/fn/internal/core/version.Version='$(call quote,VERSION) -o $@ ./fn/cmd/$(@F)

.cache/bin/render: FORCE
	go build -o $@ ./fn/hack/render

.cache/bin/sandbox: FORCE
	go -C test/conformance build -o ../../$@ ./cmd/sandbox

.cache/bin/release: FORCE
	go build -o $@ ./package/release

bin/crossplane: test/tools/go.mod
	echo 'Building the Crossplane CLI. The Crossplane tools are built once, which takes several minutes.' >&2
	$(TOOLS_GO) -C test/tools build -o ../../$@ github.com/crossplane/cli/v2/cmd/crossplane
	touch $@

bin/crossplane-core: test/tools/go.mod
	echo 'Building Crossplane core.' >&2
	$(TOOLS_GO) -C test/tools build -o ../../$@ github.com/crossplane/crossplane/v2/cmd/crossplane
	touch $@

$(OTHER_FUNCTIONS): .cache/bin/%: test/tools/%/go.mod
	echo 'Building $* to compare with; this happens once.' >&2
	$(TOOLS_GO) -C test/tools/$* build -o ../../../$@ github.com/crossplane-contrib/$*
	touch $@

.PHONY: iam-simulator kubernetes emulator-programs aws-cli conformance-programs platform-needs sandbox-needs schemas-if-missing released-sources

# If the simulator cannot be installed, its tests skip. With LEASEHOLD_NO_SKIP=true that is an error.
iam-simulator:
	cd test/iamsim; \
	if command -v npm >/dev/null && ! cmp -s package-lock.json node_modules/installed-lock.json; then \
		echo 'Installing the IAM simulator.' >&2; \
		npm ci --ignore-scripts --no-audit --no-fund --fetch-retries 0 >&2 && cp package-lock.json node_modules/installed-lock.json || { \
			echo 'Cannot install the IAM simulator, so its tests cannot run.' >&2; test "$$LEASEHOLD_NO_SKIP" != true; }; \
	fi

kubernetes:
	PATH="$${KUBEBUILDER_ASSETS:+$$KUBEBUILDER_ASSETS:}$$PATH" $(FROM_CONDA) .cache/kubernetes 'kube-apiserver kube-controller-manager kubectl etcd' \
		kubernetes-server=1.34 kubernetes-client=1.34 etcd

# The provider is run without Terraform, which is all that its package depends on.
emulator-programs:
	$(FROM_CONDA) --exact .cache/moto-$(MOTO) moto_server python=3.12 moto=$(MOTO) flask flask-cors boto3 pyyaml
	$(FROM_CONDA) .cache/aws-provider-$(AWS_PROVIDER) terraform-provider-aws_v$(AWS_PROVIDER) --no-deps terraform-provider-aws=$(AWS_PROVIDER)

aws-cli:
	$(FROM_CONDA) .cache/aws-cli-$(AWS_CLI) aws awscli=$(AWS_CLI)

conformance-programs: emulator-programs aws-cli
	$(FROM_CONDA) --exact .cache/trivy-$(TRIVY) trivy trivy=$(TRIVY)

# The emulated platform has no network, so the modules and the toolchain that it builds our packages with are downloaded here.
platform-needs: kubernetes emulator-programs schemas-if-missing tools
	GOTOOLCHAIN=go$$(awk '$$1 == "go" { print $$2 }' go.mod) go mod download
	go -C test/conformance mod download
	$(TOOLS_GO) -C test/tools mod download github.com/crossplane/crossplane/v2

sandbox-needs: platform-needs .cache/bin/release .cache/bin/sandbox

schemas-if-missing:
	test -d "$$LEASEHOLD_SCHEMAS/provider-aws" || $(MAKE) schemas

# The upgrade test builds each release from these sources. It has no network, so their modules and toolchains are downloaded here.
released-sources:
	for commit in $$(grep -v '^#' package/released-commits.txt); do \
		dir=.cache/releases/$$commit; \
		test -d $$dir && continue; \
		git cat-file -e $$commit 2>/dev/null || { \
			echo "Cannot find release $$commit in Git's history, so the upgrade from it cannot be tested." >&2; continue; }; \
		rm -rf $$dir.partial && mkdir -p $$dir.partial && git archive $$commit | tar -x -C $$dir.partial && \
		GOTOOLCHAIN=go$$(awk '$$1 == "go" { print $$2 }' $$dir.partial/go.mod) go -C $$dir.partial mod download && \
		mv $$dir.partial $$dir || exit 1; \
	done
