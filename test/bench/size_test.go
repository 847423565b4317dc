//go:build bench

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

func TestGrowth(t *testing.T) {
	const calls, maxSpread = 50, 1.25
	platform := fleet(t)
	var contenders []*contender
	var exchanges []exchange
	for _, s := range []size{{stores: 6, workloads: 2, apps: 5}, {stores: 12, workloads: 5, apps: 10}, {stores: 18, workloads: 7, apps: 15}, largest} {
		function := startLeasehold(t)
		e := newWorld(t, function, s.claim(t, storeKinds...), platform).settle()
		contenders = append(contenders, repeated(t, s.String(), function, e.request, calls))
		exchanges = append(exchanges, e)
	}
	measure(t, contenders...)

	r := newReport(t, "Stores, workloads, apps", "Resources", "Both messages", "Median", "CPU a call", "Median per MiB")
	var perMiB []time.Duration
	for i, c := range contenders {
		e := exchanges[i]
		bytes := proto.Size(e.request) + proto.Size(e.response)
		perMiB = append(perMiB, c.median()<<20/time.Duration(bytes))
		r.row(c.name, e.resources(), kibibytes(bytes), milliseconds(c.median()), milliseconds(c.cpu()), milliseconds(perMiB[i]))
	}
	r.target(ratio(perMiB[len(perMiB)-1], slices.Min(perMiB)) <= maxSpread, "the largest tenant takes at most %v times as long per MiB as any other", maxSpread)
}

func TestMessageSizes(t *testing.T) {
	const maxBytes = 4_000_000
	function, platform := startLeasehold(t), fleet(t)
	r := newReport(t, "Its stores", "Resources", "Request", "Response")
	largestMessage := 0
	add := func(name string, claim object) {
		e := newWorld(t, function, claim, platform).settle()
		request, response := proto.Size(e.request), proto.Size(e.response)
		largestMessage = max(largestMessage, request, response)
		r.row(name, e.resources(), kibibytes(request), kibibytes(response))
	}
	kinds := append(slices.Clone(storeKinds), v1alpha1.Topic)
	add("every kind", largest.claim(t, kinds...))
	for _, kind := range kinds {
		add(fmt.Sprintf("all `%s`", kind), largest.claim(t, kind))
	}
	r.target(largestMessage < maxBytes, "each of these messages is under 4 MB")
}

func TestLimits(t *testing.T) {
	const calls, maxTime, maxLength = 20, 250 * time.Millisecond, 500
	cases := []struct {
		size  size
		field string
		limit int
	}{
		{size: size{stores: largest.stores + 1, workloads: 1}, field: "spec.datastores", limit: largest.stores},
		{size: size{stores: 1, workloads: largest.workloads + 1}, field: "spec.workloads", limit: largest.workloads},
		{size: size{stores: 1, workloads: 1, apps: largest.apps + 1}, field: "spec.apps", limit: largest.apps},
		{size: size{stores: 10_000, workloads: 1}, field: "spec.datastores", limit: largest.stores},
	}
	function, platform := startLeasehold(t), fleet(t)
	r := newReport(t, "Stores, workloads, apps", "Refused in")
	slowest, allClear := time.Duration(0), true
	for _, tc := range cases {
		w := newWorld(t, function, tc.size.claim(t, storeKinds...), platform)
		// An API server refuses such a claim, so it reaches the function only from a file, which has no managedFields.
		w.xr.SetManagedFields(nil)
		e := w.run()
		if message := refusal(e.response); !strings.Contains(message, tc.field) || !strings.Contains(message, fmt.Sprint(tc.limit)) || len(message) > maxLength {
			t.Logf("%s: the refusal is %.1000q", tc.size, message)
			allClear = false
		}
		c := repeated(t, tc.size.String(), function, e.request, calls)
		measure(t, c)
		slowest = max(slowest, c.median())
		r.row(c.name, milliseconds(c.median()))
	}
	r.target(allClear, "each refusal is short, and names the field and its limit")
	r.target(slowest < maxTime, "each median is under %v", maxTime)
}
