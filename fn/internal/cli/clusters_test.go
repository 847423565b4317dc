package cli

import (
	"strings"
	"testing"
)

const fleetWithACrossplaneOnEach = `clusters:
  - name: east-dev
    zone: lower
    roles: [control-plane, workloads]
    aliases: [old-dev]
    leasehold: {local: true}
  - name: east-prod
    zone: upper
    leasehold: {local: true}
`

func TestOneFleetFileServesACrossplaneOnEachCluster(t *testing.T) {
	withOneHub := strings.Replace(fleetWithACrossplaneOnEach, "upper\n    leasehold: {local: true}", "lower\n    leasehold: {providerConfigs: {kubernetes: prod}}", 1)
	for name, tc := range map[string]struct {
		fleet, local string
		printed      []string
	}{
		"First":        {fleet: fleetWithACrossplaneOnEach, local: "east-dev", printed: []string{"east-dev"}},
		"Second":       {fleet: fleetWithACrossplaneOnEach, local: "east-prod", printed: []string{"east-prod"}},
		"NoneIsMarked": {fleet: strings.ReplaceAll(fleetWithACrossplaneOnEach, "local: true", ""), local: "east-prod", printed: []string{"east-prod"}},
		"TheOnlyHub":   {fleet: withOneHub, local: "east-dev", printed: []string{"east-dev", "east-prod"}},
	} {
		records := runWith(t, tc.fleet, "clusters", "--local", tc.local, "-")
		for _, cluster := range tc.printed {
			records.expect(t, name, exitOK, "name: "+cluster)
		}
		if strings.Count(records.stdout, "kind: TenantCluster") != len(tc.printed) || strings.Count(records.stdout, "local: true") != 1 {
			t.Errorf("%s: want only %v, with one of them local, and got:\n%s", name, tc.printed, records.stdout)
		}
		tenant := "---\n" + api + "kind: Team\nmetadata: {name: north}\nspec: {}\n---\n" +
			api + "kind: Tenant\nmetadata: {name: app, namespace: north}\nspec: {team: north, workloads: [], cluster: " + tc.local + "}\n"
		runWith(t, records.stdout+tenant, "check", "-").expect(t, name, exitOK, "1 tenant")
	}
	for _, name := range []string{"west", ""} {
		runWith(t, fleetWithACrossplaneOnEach, "clusters", "--local", name, "-").expect(t, "The choices are named.", exitInvalid, "use east-dev or east-prod")
	}
	runWith(t, withOneHub, "clusters", "--local", "east-prod", "-").expect(t, "Its hub serves it already.", exitInvalid, "is a remote cluster of east-dev")
}
