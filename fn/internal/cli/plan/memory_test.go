package plan

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// retained returns what a function makes, and the bytes that this keeps from being collected.
func retained[T any](build func() T) (T, int) {
	live := func() int {
		// The second collection empties the pools.
		runtime.GC()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	build() // The first call compiles schemas and fills caches.
	before := live()
	made := build()
	return made, live() - before
}

// The benchmarks measure 10,000 tenants. This test notices sooner if nodes, maps or composed resources are kept for each.
func TestAFleetKeepsLittleMemoryForEachTenant(t *testing.T) {
	const tenants, example = 50, "../../../../examples/single-cluster/"
	claim, err := os.ReadFile(example + "tenants/shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var claims strings.Builder
	names := map[string]bool{}
	for i := range tenants {
		name := fmt.Sprint("shop-", i)
		names[name] = true
		// The field draws a warning, which needs the claim's nodes for its line.
		claims.WriteString("---\n" + strings.Replace(string(claim), "name: shop", "name: "+name, 1) + "  compositionRef: {name: other}\n")
	}
	input, _ := schema.Input(map[string]any{})
	read := func() load.Tree {
		return load.Paths([]string{example + "platform", load.Stdin}, strings.NewReader(claims.String()))
	}
	expectAtMost := func(what string, kibibytes, total int) {
		t.Helper()
		t.Logf("%s keeps %d bytes for each tenant", what, total/tenants)
		if total/tenants > kibibytes<<10 {
			t.Errorf("want %s to keep at most %d KiB for each tenant", what, kibibytes)
		}
	}

	base, size := retained(func() *declared.Set {
		set := declared.Read(read(), input)
		if found := check.Tree(set); len(found.Problems) > 0 || len(found.Warnings) < tenants {
			t.Fatalf("want no problem, and a warning for each tenant, got %v", found)
		}
		return set
	})
	expectAtMost("a checked tree", 12, size)

	head, size := retained(func() *declared.Set { return base.ReadSimilar(read()) })
	expectAtMost("the other side of a plan", 6, size)

	history, size := retained(func() *past { return replay(Log{}, base, names) })
	expectAtMost("a replay", 4, size)
	if len(history.tenants) != tenants || head.Tenants[0].Declaration != base.Tenants[0].Declaration {
		t.Error("want every tenant replayed, and an unchanged one validated only once")
	}
}
