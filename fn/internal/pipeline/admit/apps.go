package admit

import (
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

func checkApps(spec *v1alpha1.TenantSpec, found *problem.List) {
	sealed := map[string]string{}
	for i, app := range spec.Apps {
		field := fmt.Sprintf("spec.apps[%d]", i)
		if slices.Contains(strings.Split(app.Path, "/"), "..") {
			found.Add(field+".path", "%q leaves the repository; remove the ..", app.Path)
		}
		if app.KnownHosts != "" && (app.SealedKey == "" || !strings.HasPrefix(app.RepoURL, "ssh://")) {
			found.Add(field+".knownHosts", "is used only with an ssh:// repoURL and a sealedKey; remove it")
		}
		if app.SealedKey == "" {
			continue
		}
		secret := model.GitSecretName(app)
		if other, taken := sealed[secret]; taken {
			found.Add(field+".sealedKey", "would write Secret %q, as app %q does; keep secretName and remove one sealedKey", secret, other)
		}
		sealed[secret] = app.Name
	}
}

func (n *needs) ofApps(spec *v1alpha1.TenantSpec, missingCRDs []string) {
	if len(spec.Apps) == 0 {
		return
	}
	engine := n.cluster.GitOps
	n.require("spec.apps", "gitops", engine != nil)
	for i, app := range spec.Apps {
		field := fmt.Sprintf("spec.apps[%d]", i)
		if engine != nil && engine.Engine == v1alpha1.ArgoCD && model.GitSecretName(app) != "" {
			n.found.Add(field, "has secretName or sealedKey, which are Flux's, and TenantCluster %s runs Argo CD; "+
				"remove them, and ask the platform team to register the repository there", n.cluster.Name)
		}
		if app.SealedKey != "" && slices.Contains(missingCRDs, model.SealedSecretCRD) {
			n.found.Add(field+".sealedKey", "needs Sealed Secrets, which TenantCluster %s does not have; use secretName, or ask the platform team", n.cluster.Name)
		}
	}
}
