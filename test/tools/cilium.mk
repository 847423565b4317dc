# Cilium's CRD, parser and policy engine all come from its Go module.
.PHONY: cilium-programs cilium-crd cilium-crd-if-schemas

cilium-programs: cilium-crd .cache/bin/cilium-policy

.cache/bin/cilium-policy: $(wildcard test/tools/cilium/*)
	echo "Building Cilium's policy engine; this takes a few minutes, once." >&2
	go -C test/tools/cilium build -o ../../../$@ .
	touch $@

# Tests read the CRD from Go's module cache.
cilium-crd:
	go -C test/tools/cilium mod download github.com/cilium/cilium

schemas schemas-if-missing: cilium-crd

# Without the other schemas no test reads the CRD. If it cannot be downloaded, those that do read it skip.
test: cilium-crd-if-schemas
cilium-crd-if-schemas:
	test ! -d "$$LEASEHOLD_SCHEMAS/provider-aws" || $(MAKE) cilium-crd || { \
		echo "Cannot download Cilium's CRD, so the tests that need the upstream schemas cannot run." >&2; test "$$LEASEHOLD_NO_SKIP" != true; }
