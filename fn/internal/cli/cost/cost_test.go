package cost

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

func TestEveryKindSaysWhatItCosts(t *testing.T) {
	for _, kind := range datastore.Kinds {
		t.Run(string(kind.Name), func(t *testing.T) {
			defer func() {
				if failure := recover(); failure != nil {
					t.Errorf("give the kind a cost that also works with no options: %v", failure)
				}
			}()
			for _, fixed := range []map[string]string{nil, {"fifo": "true"}} {
				d := datastore.Recorded(v1alpha1.DatastoreRecord{Name: "a", Kind: kind.Name, Fixed: fixed})
				if len(datastore.Cost(d, compliance.Requirements{}).Charges) == 0 {
					t.Error("it has no charge")
				}
				for _, c := range datastore.Cost(d, compliance.Requirements{BackupVault: true}).Charges {
					if _, listed := BuiltIn().Regions["us-east-1"][c.Rate]; !listed {
						t.Errorf("prices.yaml lacks %s; add it, as null if it has no source", c.Rate)
					}
				}
			}
		})
	}
}

func TestATableIsReadAsPeopleSaveIt(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(BuiltInText)
	for name, text := range map[string]string{
		"BuiltIn": BuiltInText,
		"Notepad": "\ufeff" + strings.ReplaceAll(BuiltInText, "\n", "\r\n"),
		"UTF16":   wide,
		"Fenced":  "---\n" + BuiltInText + "---\n",
		"JSON":    `{"date": "2026-08-31", "regions": {"us-east-1": {"msk.cluster": 0.75}}}`,
		"Merged":  "date: 2026-08-31\nregions:\n  us-west-2: &a {msk.cluster: 0.75, kms.key: 1}\n  us-east-1: {<<: *a, kms.key: 2}\n",
	} {
		table, problems := ReadTable("p.yaml", strings.NewReader(text))
		if len(problems) > 0 || *table.Regions["us-east-1"]["msk.cluster"] != 0.75 || !strings.HasPrefix(table.Date, "2026-08") {
			t.Errorf("%s: got %+v, %v", name, table, problems)
		}
	}
}

func TestABadTableGetsEveryProblemAtOnce(t *testing.T) {
	const bad = "date: last May\ncurrency: EUR\nregions:\n  Ireland: {}\n  eu-west-1:\n    aurora.acus: 1\n    msk.cluster: 0,75\n    kms.key: -1\n    s3.puts: .nan\n    ec2.large: 1\n"
	for text, wants := range map[string][]string{
		bad: {
			`p.yaml:1: date: "last May"`, "p.yaml:2: currency", "p.yaml:4: regions.Ireland", `(did you mean "aurora.acu"?)`,
			`p.yaml:7: regions.eu-west-1.msk.cluster: "0,75" is not a price`, "p.yaml:8:", "p.yaml:9:", "p.yaml:10:",
		},
		"":                          {"has no prices"},
		"a: [":                      {"line 1"},
		"rate,price\nkms.key,1\n":   {"must be a mapping", "--print-prices"},
		BuiltInText + "---\na: b\n": {"second document"},
		"date: 2026-08\nregions:\n  us-east-1: {kms.key: 1, kms.key: 2}\n": {"each key once"},
	} {
		_, problems := ReadTable("p.yaml", strings.NewReader(text))
		for _, want := range wants {
			if !strings.Contains(fmt.Sprint(problems), want) {
				t.Errorf("want %q in %v", want, problems)
			}
		}
	}
}

func TestAnUnknownPriceMattersOnlyWhereItsQuantityChanges(t *testing.T) {
	group := func(most int64) *Resource { return new(nodes("us-east-1", "p5.48xlarge", 2, most)) }
	for want, line := range map[string]Line{
		"unknown when idle, unknown at the ceiling": {After: group(3)},
		"$0.00 when idle, unknown at the ceiling":   {Before: group(4), After: group(3)},
		"$0.00 when idle, $0.00 at the ceiling":     {Before: group(3), After: group(3)},
	} {
		if got := BuiltIn().Price([]Line{line}).summary(false); got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}
