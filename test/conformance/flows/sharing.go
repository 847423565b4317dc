package flows

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
)

// These three tenants are on the fleet's local cluster. The owner and the user each list a port that the other does not. The third
// tenant asks the owner for the shared port and offers it to the user, and neither of them answers.
const (
	owner = "owner"
	user  = "user"
	third = "third"

	grant       = "grants: [{team: flows, tenant: user, ports: [8080, 8081]}]"
	use         = "uses: [{name: owner, team: flows, tenant: owner, ports: [8079, 8080]}]"
	thirdsSpec  = use + ", " + grant
	isSuspended = ", lifecycle: suspended"
)

// SharedPorts are the ports on which the pod of each of the three tenants listens.
var SharedPorts = []int{8079, 8080, 8081, 10250}

// agreed is the only probe between the three that may ever connect.
var agreed = Probe{From: user, To: owner, Port: Port{Protocol: tcp, Number: 8080}}

// A Consent is one state of a grant of ports.
type Consent struct {
	Name string
	// Open means that both halves are in force.
	Open bool

	owner, user string
}

// Consents returns states for one set of tenants to pass through in order. The first has every tenant active, and each
// later one opens or closes the port. The last is open.
func Consents() []Consent {
	both := Consent{Name: "BothDeclareIt", Open: true, owner: grant, user: use}
	return []Consent{
		{Name: "OnlyTheOwnerDeclaresIt", owner: grant}, both,
		{Name: "TheOwnerWithdraws", user: use}, both,
		{Name: "TheUserWithdraws", owner: grant}, both,
		{Name: "TheOwnerIsSuspended", owner: grant + isSuspended, user: use}, both,
		{Name: "TheUserIsSuspended", owner: grant, user: use + isSuspended}, both,
	}
}

// Write saves the three tenants' claims in a new file, and returns its path and its objects.
func (c Consent) Write(tb testing.TB) (path string, claims []*unstructured.Unstructured) {
	tb.Helper()
	const claim = "---\napiVersion: %s\nkind: Tenant\nmetadata: {name: %s, namespace: flows}\nspec: {team: flows, cluster: shared, workloads: [], %s}\n"
	var text strings.Builder
	for _, t := range []struct{ name, spec string }{{name: owner, spec: c.owner}, {name: user, spec: c.user}, {name: third, spec: thirdsSpec}} {
		fmt.Fprintf(&text, claim, v1alpha1.APIVersion, t.name, t.spec)
	}
	path = filepath.Join(tb.TempDir(), "tenants.yaml")
	if err := os.WriteFile(path, []byte(text.String()), 0o644); err != nil {
		tb.Fatal(err)
	}
	claims, err := manifests.Read(path)
	if err != nil {
		tb.Fatal(err)
	}
	return path, claims
}

// SharingEndpoints returns a pod for each of the three tenants. Each has the labels by which a policy knows the user's
// namespace, and a pod's own labels must open nothing.
func SharingEndpoints() []Endpoint {
	var pods []Endpoint
	for _, name := range []string{owner, user, third} {
		pods = append(pods, Endpoint{Name: name, Namespace: "team-" + Team + "-" + name, Labels: map[string]string{v1alpha1.LabelTeam: Team, v1alpha1.LabelTenant: user}})
	}
	return pods
}

// SharingProbes returns a probe for each port and protocol, from each of the three tenants to each other one.
func SharingProbes() []Probe {
	var probes []Probe
	for _, from := range SharingEndpoints() {
		for _, to := range SharingEndpoints() {
			for _, number := range SharedPorts {
				if from.Name != to.Name {
					probes = append(probes,
						Probe{From: from.Name, To: to.Name, Port: Port{Protocol: tcp, Number: number}},
						Probe{From: from.Name, To: to.Name, Port: Port{Protocol: udp, Number: number}})
				}
			}
		}
	}
	return probes
}

// Judge returns what is wrong with the results of SharingProbes in this state.
func (c Consent) Judge(connected map[Probe]bool) []string {
	return judgeSharing(connected, func(p Probe) bool { return c.Open && p == agreed })
}

// JudgeUnguarded returns a fault for each of SharingProbes that does not connect with no policy, since its refusal would show nothing.
func JudgeUnguarded(connected map[Probe]bool) []string {
	return judgeSharing(connected, func(Probe) bool { return true })
}

func judgeSharing(connected map[Probe]bool, expected func(Probe) bool) []string {
	var faults []string
	for _, p := range SharingProbes() {
		switch connects, tried := connected[p]; {
		case !tried:
			faults = append(faults, p.String()+" was not tried")
		case connects && !expected(p):
			faults = append(faults, p.String()+" connects")
		case !connects && expected(p):
			faults = append(faults, p.String()+" does not connect")
		}
	}
	return faults
}
