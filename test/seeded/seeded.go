// Package seeded runs property tests on fixed seeds, so that every failure can be repeated.
//
// A test runs on seed 1 alone, unless LEASEHOLD_SEED gives another first seed or LEASEHOLD_SEEDS
// asks for more of them. `make test SEED=7 SEEDS=20` sets both. Another make target names itself in LEASEHOLD_TARGET.
package seeded

import (
	"cmp"
	"flag"
	"log"
	"os"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const rapidSeedFlag = "rapid.seed"

// Main sets rapid's defaults and runs a package's tests. Flags such as -rapid.checks override the defaults.
func Main(m *testing.M) {
	setDefault(rapidSeedFlag, rapidSeed(1))
	setDefault("rapid.checks", "50")
	setDefault("rapid.nofailfile", "true")
	m.Run()
}

// Each calls test with each seed in turn. It stops at the first failure, and logs the command that repeats it.
func Each(tb testing.TB, test func(seed uint64)) {
	tb.Helper()
	first, count := setting(tb, "SEED"), setting(tb, "SEEDS")
	for seed := first; seed < first+count && !tb.Failed(); seed++ {
		run(tb, seed, test)
	}
}

// Check does what rapid.Check does, once for each seed. With -rapid.seed it runs on that seed alone.
// Tests that call it must not be parallel, because rapid takes its seed from a global flag.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if givenOnCommandLine(rapidSeedFlag) {
		rapid.Check(t, property)
		return
	}
	defer setDefault(rapidSeedFlag, rapidSeed(1))
	Each(t, func(seed uint64) {
		t.Helper()
		setDefault(rapidSeedFlag, rapidSeed(seed))
		rapid.Check(t, property)
	})
}

func run(tb testing.TB, seed uint64, test func(seed uint64)) {
	tb.Helper()
	defer func() {
		if tb.Failed() {
			name, _, _ := strings.Cut(tb.Name(), "/")
			tb.Logf("To repeat this failure: make %s SEED=%d RUN=%s", cmp.Or(os.Getenv("LEASEHOLD_TARGET"), "test"), seed, name)
		}
	}()
	test(seed)
}

// rapidSeed returns the value of -rapid.seed for one of our seeds. Rapid adds 0, 1, 3, 6 and so on to
// that value to seed each case, so nearby values would share cases. These are 2^32 apart.
func rapidSeed(seed uint64) string {
	return strconv.FormatUint((seed-1)<<32+1, 10)
}

// setting reads a positive number from the environment. The default is 1.
func setting(tb testing.TB, name string) uint64 {
	tb.Helper()
	text := cmp.Or(os.Getenv("LEASEHOLD_"+name), "1")
	value, err := strconv.ParseUint(text, 10, 31)
	if err != nil || value == 0 {
		tb.Fatalf("%s: %q is not allowed; use a whole number from 1 to %d", name, text, 1<<31-1)
	}
	return value
}

// setDefault changes a flag's value. Unlike flag.Set, it does not mark the flag as given.
func setDefault(name, value string) {
	if err := flag.Lookup(name).Value.Set(value); err != nil {
		log.Fatalf("cannot set -%s: %v", name, err)
	}
}

func givenOnCommandLine(name string) bool {
	given := false
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
}
