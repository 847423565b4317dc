//go:build conformance

package cilium

import (
	"strings"
	"testing"
)

// Each case is a NetworkPolicy that should deny, or not affect, the flow from a stranger to a pod. Check must warn of it
// exactly if Cilium gives the other verdict.
func TestCheckFindsTheSelectorsThatCiliumWidens(t *testing.T) {
	t.Parallel()
	from := func(peer object) object {
		return object{"podSelector": object{}, "ingress": []any{object{"from": []any{peer}}}}
	}
	places := map[string]struct {
		spec    func(selector object) object
		allowed bool
	}{
		"its own pods":        {spec: func(s object) object { return object{"podSelector": s} }, allowed: true},
		"a peer's pods":       {spec: func(s object) object { return from(object{"podSelector": s}) }},
		"a peer's namespaces": {spec: func(s object) object { return from(object{"namespaceSelector": s}) }},
	}
	var keys []string
	for _, length := range []int{28, 29, 59, 60} {
		keys = append(keys, strings.Repeat("a", length))
	}
	for _, length := range []int{218, 219, 249, 250} {
		keys = append(keys, strings.Repeat("a.", 100)+strings.Repeat("a", length-200)+"/a")
	}
	for name, place := range places {
		var policies []object
		for _, key := range keys {
			policies = append(policies, object{
				"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": object{"name": "p", "namespace": "n"},
				"spec": place.spec(object{"matchLabels": object{key: "a"}}),
			})
		}
		widened := 0
		for i, found := range findingsOfCheck(t, policies) {
			resp := mustParse(t, request{
				Policies:  policies[i : i+1],
				Endpoints: map[string]endpoint{"pod": {Namespace: "n"}, "stranger": {Namespace: "other"}},
				Flows:     []flow{{From: "stranger", To: "pod", Protocol: "TCP", Port: 80}},
			})
			wrong := resp.Verdicts[0].Allowed != place.allowed
			if wrong {
				widened++
			}
			if len(found.problems) > 0 || wrong != (len(found.warnings) > 0) {
				t.Errorf("with a key of %d characters for %s, Cilium's verdict is %+v, and check finds %+v", len(keys[i]), name, resp.Verdicts[0], found)
			}
		}
		if widened == 0 {
			t.Errorf("Cilium widens no selector of %s", name)
		}
	}
}
