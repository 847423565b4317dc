# What test/conformance/node needs to run pods and to police their packets.
.PHONY: node-programs

NODE_PACKAGES := containerd runc containernetworking-plugins iptables ipset iproute2

# The system's packages are only checked, because installing them needs root. Without them the tests skip.
node-programs: kubernetes
	test "$$(uname)" != Linux || $(MAKE) .cache/bin/kube-router kubernetes-node
	for program in containerd ctr runc iptables ipset ip; do \
		command -v $$program >/dev/null || { \
			echo "Cannot find $$program, so the tests that run pods will skip. On Debian, install: $(NODE_PACKAGES)" >&2; break; }; \
	done

.PHONY: kubernetes-node
export PATH := $(PATH):$(CURDIR)/.cache/kubernetes-node/bin

kubernetes-node:
	PATH="$${KUBEBUILDER_ASSETS:+$$KUBEBUILDER_ASSETS:}$$PATH" $(FROM_CONDA) .cache/kubernetes-node 'kubelet kube-scheduler' kubernetes-server=1.34

.cache/bin/kube-router: FORCE
	test -e $@ || echo "Building kube-router's policy controller." >&2
	go -C test/tools/kube-router build -o ../../../$@ .
