# The GitOps engines that test/conformance/gitops runs.
ARGO_CD := 3.4.3
# Argo CD runs whichever helm and kustomize are on PATH, and its image has these minor versions.
HELM := 3.19.0
KUSTOMIZE := 5.8.1
FLUX_CONTROLLERS := source-controller kustomize-controller helm-controller
FLUX_OPERATOR := github.com/controlplaneio-fluxcd/flux-operator
FLUX_BUILD := go -C test/tools/flux build -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w'
export PATH := $(CURDIR)/.cache/argocd-$(ARGO_CD)/bin:$(CURDIR)/.cache/helm-$(HELM)/bin:$(CURDIR)/.cache/kustomize-$(KUSTOMIZE)/bin:$(PATH)

.PHONY: engine-programs helm

# The tests have no network, and read Flux's CRDs and roles from its modules.
engine-programs: helm $(addprefix .cache/bin/,$(FLUX_CONTROLLERS) flux-operator)
	go -C test/tools/flux mod download $(FLUX_OPERATOR) $(addprefix github.com/fluxcd/,$(FLUX_CONTROLLERS))
	$(FROM_CONDA) --exact .cache/argocd-$(ARGO_CD) 'argocd valkey-server' argocd-cli=$(ARGO_CD) valkey-server
	$(FROM_CONDA) --exact .cache/kustomize-$(KUSTOMIZE) kustomize kustomize=$(KUSTOMIZE)

# The test of docs/install.md runs helm too.
conformance-aws: helm

helm:
	$(FROM_CONDA) --exact .cache/helm-$(HELM) helm kubernetes-helm=$(HELM)

# Flux shares no compiled package with this project, so it is built without optimisation, which is quicker.
$(addprefix .cache/bin/,$(FLUX_CONTROLLERS)): .cache/bin/%: test/tools/flux/go.mod
	echo "Building Flux's $*. Flux is built once, which takes several minutes." >&2
	$(FLUX_BUILD) -o ../../../$@ github.com/fluxcd/$*
	touch $@

# The operator embeds a web page that its module leaves out, so it is built from a copy that has an empty one.
.cache/bin/flux-operator: COPY := $(CURDIR)/.cache/flux-operator-source
.cache/bin/flux-operator: test/tools/flux/go.mod
	echo 'Building Flux Operator.' >&2
	go -C test/tools/flux mod download $(FLUX_OPERATOR)
	rm -rf '$(COPY)' && cp -R "$$(go -C test/tools/flux list -m -f '{{.Dir}}' $(FLUX_OPERATOR))" '$(COPY)' && chmod -R u+w '$(COPY)'
	mkdir '$(COPY)/web/dist' && touch '$(COPY)/web/dist/index.html'
	cp test/tools/flux/go.mod '$(COPY)/build.mod' && cp test/tools/flux/go.sum '$(COPY)/build.sum'
	go mod edit -replace '$(FLUX_OPERATOR)=$(COPY)' '$(COPY)/build.mod'
	$(FLUX_BUILD) -modfile '$(COPY)/build.mod' -o ../../../$@ $(FLUX_OPERATOR)/cmd/operator
	rm -rf '$(COPY)'
	touch $@
