package cli

import "testing"

func TestAPlanShowsWhoIsLetIntoAHubThatHostsNoTenant(t *testing.T) {
	const guest = "arn:aws:iam::111122223333:role/guest"
	elsewhere := edit{file: "platform/other.yaml", to: api + "kind: Team\nmetadata: {name: other}\nspec: {clusters: [remote]}\n"}
	withGuest := edit{file: elsewhere.file, from: "spec: {", to: "spec: {developers: {principalARNs: ['" + guest + "']}, "}
	propose(t, []edit{elsewhere}, []edit{withGuest})
	run(t, "plan", "--base", "main", ".").expect(t, "A Team's edit.", exitOK, "lets "+guest+" into the hub, to read the claims of Team other")

	propose(t, []edit{elsewhere, withGuest}, []edit{cluster("cluster: cluster, ", "")})
	run(t, "plan", "--base", "main", ".").expect(t, "The hub's edit.", exitOK, "no longer lets "+guest)
}
