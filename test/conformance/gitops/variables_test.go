//go:build conformance

package gitops

import (
	"errors"
	"testing"

	"leasehold.dev/leasehold/test/conformance/engines"
)

// testVariables checks each form that docs/apps.md gives for Flux's variables.
func testVariables(t *testing.T, s *site) {
	cluster := get(t, hub.Cluster, s.record())
	account, region := text(cluster, "spec.aws.accountID"), text(cluster, "spec.aws.region")
	tn := s.newTenant(t)
	tn.commit(engines.Files{
		"web/arn.yaml":     configMap("arn", `"${CLUSTER_ARN}"`),
		"web/within.yaml":  configMap("within", `"${ACCOUNT_ID}.dkr.ecr.${AWS_REGION}.amazonaws.com"`),
		"web/whole.yaml":   configMap("whole", `${quote}${ACCOUNT_ID}${quote}`),
		"web/escaped.yaml": configMap("escaped", `"echo $${CARTS_TABLE}"`),
		"web/disabled.yaml": "apiVersion: v1\nkind: ConfigMap\ndata: {value: 'echo ${CARTS_TABLE}'}\n" +
			"metadata: {name: disabled, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}}\n",
		"unknown/app.yaml": configMap("unknown", `"echo ${CARTS_TABLE}"`),
		"number/app.yaml":  configMap("number", `"${ACCOUNT_ID}"`),
	})
	tn.create(tn.apps("web", "unknown", "number"))

	tn.waitApplied("web")
	must(t, errors.Join(
		tn.has("arn", "arn:aws:eks:"+region+":"+account+":cluster/"+s.name),
		tn.has("within", account+".dkr.ecr."+region+".amazonaws.com"),
		tn.has("whole", account),
		tn.has("escaped", "echo ${CARTS_TABLE}"),
		tn.has("disabled", "echo ${CARTS_TABLE}"),
	))
	tn.waitFailed(words{flux: `variable not set (strict mode): "CARTS_TABLE"`})
	tn.waitRefused("number", words{flux: "expected string"})
}
