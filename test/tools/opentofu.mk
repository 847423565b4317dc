# OpenTofu, which applies the bootstrap module in test/conformance/aws, and makes the stores that are imported there.
OPENTOFU := 1.11.5
export PATH := $(CURDIR)/.cache/opentofu-$(OPENTOFU)/bin:$(PATH)

.PHONY: opentofu

conformance-aws: opentofu

opentofu:
	$(FROM_CONDA) --exact .cache/opentofu-$(OPENTOFU) tofu opentofu=$(OPENTOFU)
