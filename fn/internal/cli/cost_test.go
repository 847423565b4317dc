package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
	"leasehold.dev/leasehold/fn/internal/cli/cost"
	"leasehold.dev/leasehold/fn/internal/cli/plan"
)

// expectCosts checks every item of a report, and then its sum. Each is written with its idle cost and its ceiling.
func expectCosts(t *testing.T, reason string, r *cost.Report, want ...string) {
	t.Helper()
	figures := func(a cost.Amount) (text string) {
		for _, dollars := range []*float64{a.Idle, a.Ceiling} {
			if dollars == nil {
				text += " null"
			} else {
				text += fmt.Sprint(" ", *dollars)
			}
		}
		return text
	}
	var got []string
	for _, a := range slices.Concat(r.Tenants, r.Clusters) {
		for _, item := range a.Items {
			got = append(got, strings.TrimSpace(a.Name+" "+item.Name+" "+string(item.Status))+figures(item.Amount))
		}
	}
	if diff := cmp.Diff(want, append(got, "sum"+figures(r.Amount))); diff != "" {
		t.Errorf("%s\n(-want +got):\n%s", reason, diff)
	}
}

func estimate(t *testing.T, flags ...string) *cost.Report {
	t.Helper()
	return decode[*cost.Report](t, run(t, append([]string{"cost", "-o", "json", "."}, flags...)...))
}

func costChange(t *testing.T, flags ...string) *cost.Report {
	t.Helper()
	return decode[plan.Plan](t, run(t, append([]string{"plan", "--base", "main", "-o", "json", "."}, flags...)...)).Cost
}

const (
	database       = "{name: db, kind: relational, relational: {minACU: 1, maxACU: 2}}"
	armedStream    = "{name: log, kind: stream, deletionPolicy: Delete}"
	elevatedOnNode = "complianceTier: elevated, isolation: {compute: nodes}, quota: {cpu: 12}"
)

func storesOf(entries ...string) string { return "datastores: [" + strings.Join(entries, ", ") + "]" }

var mayDeleteFar = far("{name: far}", "{name: far, annotations: {leasehold.dev/allow-deletion: 'true'}}")

func TestCostCountsAllThatIsDeclared(t *testing.T) {
	enter(t, cluster("{data: data", "{helm: helm, data: data"), addFar, far("1b]}", "1b], nat: perZone}"), shopWith(elevatedOnNode), demoWith("isolation: {mode: vcluster}, "+storesOf(
		"{name: db, kind: relational, relational: {instances: 2}}", "{name: hot, kind: cache, cache: {maxStorageGB: 2}}",
		"{name: jobs, kind: queue}", "{name: log, kind: stream}", "{name: redis, kind: cache, cache: {mode: node}}")))
	report := estimate(t)
	expectCosts(t, "Each figure is a quantity times its list price, for 730 hours.", report,
		"alpha/shop key 1 1", "alpha/shop nodes 283.52 708.8",
		"bravo/demo store db 88 1402", "bravo/demo store hot 6.13 122.64", "bravo/demo store jobs 0 0", "bravo/demo store log 547.5 547.5",
		"bravo/demo store redis 37.38 37.38", "bravo/demo virtual cluster 0.4 0.4",
		"far control plane 73 73", "far nodes 283.52 850.56", "far NAT gateways 65.7 65.7", "far addresses 7.3 7.3", "far interface endpoints 58.4 58.4",
		"sum 1451.85 3874.68")
	if team := report.Teams[0]; team.Name != "alpha" || *team.Idle != 284.52 || len(report.Unknown) > 0 {
		t.Errorf("want alpha at 284.52 and nothing unknown, got %+v, %v", team, report.Unknown)
	}
	run(t, "cost", "-o", "markdown", ".").expect(t, "It names its prices, what goes by usage, and what it cannot see.", exitOK,
		`\$1,451.85 when idle`, "list prices of 2026-08", "| store jobs | by usage | by usage | SQS |", `requests \$0.40 a million`, "add --base HEAD",
		`data through gateways \$0.045 a GB; data through endpoints \$0.01 a GB`)
}

func TestAnUnknownPriceIsNeverZero(t *testing.T) {
	enter(t, shop("", ""), cluster("us-east-1", "eu-west-1"), demoWith(storesOf(database, armedStream)))
	expectCosts(t, "The table lacks the region.", estimate(t), "bravo/demo store db null null", "bravo/demo store log null null", "sum null null")

	clitest.Write(t, ".", clitest.Files{"ours.yaml": "date: 2027-01\nregions: {eu-west-1: {msk.cluster: 1}}\n", "bad.yaml": "date: soon\n"})
	run(t, "cost", "--prices", "ours.yaml", ".").expect(t, "A table replaces the built-in one.", exitOK,
		"$730.00 + unknown when idle", "prices in ours.yaml of 2027-01", "aurora.acu in eu-west-1")
	run(t, "plan", "--base", ".", "--prices", "bad.yaml", ".").expect(t, "A bad table is refused.", exitInvalid, "bad.yaml:1: date")
	run(t, "cost", "--print-prices").expect(t, "It needs no path.", exitOK, cost.BuiltInText)

	enter(t, demo("objectStore", "bucket"))
	run(t, "cost", ".").expect(t, "A sum that leaves out a refused tenant would mislead.", exitInvalid, "spec.datastores[0].kind")
}

func TestAPlanShowsTheChangeInCost(t *testing.T) {
	r := newRepo(t, demoWith(storesOf(database)))
	if got := run(t, "plan", "--base", "main", ".").stdout; got != "Plan: no changes\n" {
		t.Errorf("want a quiet plan, got %q", got)
	}
	bigger := strings.Replace(database, "maxACU: 2", "maxACU: 4", 1)
	r.open(demoWith(storesOf(bigger, armedStream)))
	added := []string{"bravo/demo store db changed 0 175.2", "bravo/demo store log added 547.5 547.5", "sum 547.5 722.7"}
	expectCosts(t, "Only the difference counts.", costChange(t), added...)
	run(t, "plan", "--base", "main", ".").expect(t, "Cost fails no plan.", exitOK, "+$547.50 when idle, +$722.70 at the ceiling", "1 x 1 to 2 ACUs -> 1 x 1 to 4 ACUs")
	r.open(pausedDemo(storesOf(bigger, armedStream)))
	expectCosts(t, "An edit that waits counts.", costChange(t), added...)
	r.open(demoWith("hostnames: [not.ours.example], " + storesOf(bigger, armedStream)))
	expectCosts(t, "A refused edit does not.", costChange(t), "sum 0 0")

	r.merge(demoWith(storesOf(database, armedStream))).open(demoWith(""))
	expectCosts(t, "Only an armed store's removal saves anything.", costChange(t),
		"bravo/demo store db retained 0 0", "bravo/demo store log removed -547.5 -547.5", "sum -547.5 -547.5")
	r.merge().open(demoWith(storesOf(bigger)))
	expectCosts(t, "A store that is taken back was billed all along.", costChange(t), "bravo/demo store db existing 0 175.2", "sum 0 175.2")
}

func TestWhatIsLeftInAWSStillCosts(t *testing.T) {
	r := newRepo(t, addFar, mayDeleteFar, shopWith(elevatedOnNode+", "+storesOf("{name: log, kind: stream}")), demoWith(storesOf(database, armedStream)))
	h := newHub(t)
	r.open(shop("", ""), far("", ""), demoWith(""))
	expectCosts(t, "Deleting a tenant and a record saves only the nodes.", costChange(t),
		"alpha/shop store log retained 0 0", "alpha/shop key retained 0 0", "alpha/shop nodes removed -283.52 -708.8",
		"bravo/demo store db retained 0 0", "bravo/demo store log removed -547.5 -547.5",
		"far control plane retained 0 0", "far nodes retained 0 0", "far NAT gateways retained 0 0", "far addresses retained 0 0", "far interface endpoints retained 0 0",
		"sum -831.02 -1256.3")
	r.merge()
	delete(h.xtenants, "shop")
	state := h.sync().flag()
	left := []string{
		"alpha/shop store log retained 547.5 547.5", "alpha/shop key retained 1 1", "bravo/demo store db retained 88 175.6",
		"far control plane retained 73 73", "far nodes retained 283.52 850.56", "far NAT gateways retained 32.85 32.85",
		"far addresses retained 3.65 3.65", "far interface endpoints retained 58.4 58.4", "sum 1087.92 1742.56",
	}
	expectCosts(t, "The history has all of it.", estimate(t, "--base", "HEAD"), left...)
	expectCosts(t, "A store that both know counts once.", estimate(t, "--base", "HEAD", state), left...)
	expectCosts(t, "A status has no options.", estimate(t, state), "bravo/demo store db retained null null", "sum null null")

	r.open(demoWith(storesOf(database)))
	expectCosts(t, "The status knows the store too.", costChange(t, state), "bravo/demo store db existing 0 0", "sum 0 0")
	r.open(addFar)
	if change, total := costChange(t), estimate(t, "--base", "HEAD"); *change.Idle != 0 || *total.Idle != 1087.92 {
		t.Errorf("taking back a cluster and a store adds nothing, but got a change of %v and a sum of %v", *change.Idle, *total.Idle)
	}
}

func TestATeardownSavesACreatedCluster(t *testing.T) {
	newRepo(t, addFar, armFar).open(tearFar)
	run(t, "plan", "--base", "main", ".").expect(t, "All of it goes.", exitDataAtRisk, "-$451.42 when idle")
}

func TestTheChangeFromABrokenBaseIsUnknown(t *testing.T) {
	newRepo(t, demoWith(storesOf("{name: hot, kind: cache, cache: {mode: node, replicas: x}}"))).open(demoWith(storesOf("{name: hot, kind: cache}")))
	expectCosts(t, "What ran cannot be priced.", costChange(t), "bravo/demo all unsure null null", "sum null null")
}
