package explain

import (
	"cmp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
)

// A Fleet describes every tenant as it would be if it were created now.
type Fleet struct {
	Tiers    []TierCount    `json:"tiers"`
	Controls []ControlCount `json:"controls"`
	Tenants  []*Summary     `json:"tenants"`
	Links    []Link         `json:"links"`
	// Pictures has one for each hub, since tenants share only within a hub.
	Pictures []Picture `json:"pictures"`
}

// A TierCount says how many tenants have a compliance tier, and how many of those fail a control.
type TierCount struct {
	Tier    v1alpha1.ComplianceTier `json:"tier"`
	Tenants int                     `json:"tenants"`
	NotMet  int                     `json:"notMet"`
}

// A ControlCount says how the tenants whose tier has a control stand with it.
type ControlCount struct {
	ID     compliance.ID `json:"id"`
	Text   string        `json:"text"`
	Met    int           `json:"met"`
	NotMet int           `json:"notMet"`
	Unused int           `json:"unused"`
}

// A Link is all that one tenant reaches of another.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	Hub  string `json:"hub,omitempty"`
	// Ports and Datastores are those of To that From reaches. Access says in words who reaches each, and how.
	Ports      []int32  `json:"ports,omitempty"`
	Datastores []string `json:"datastores,omitempty"`
	Access     []string `json:"access"`
}

// All explains the tenants of sets that have no problems. It drops each tenant's resources as soon as it has read them.
func All(sets []*declared.Set) (*Fleet, error) {
	type result struct {
		summary *Summary
		err     error
	}
	f := &Fleet{Tenants: []*Summary{}, Links: []Link{}, Pictures: []Picture{}}
	for _, s := range sets {
		var tenants []*Summary
		var links []Link
		for _, r := range progress.Map(s.Progress, "explaining tenants", s.Tenants, func(t *declared.Tenant) (r result) {
			r.summary, r.err = summarise(s, t)
			return r
		}) {
			if r.err != nil {
				return nil, r.err
			}
			tenants, links = append(tenants, r.summary), append(links, r.summary.granted...)
		}
		slices.SortFunc(links, func(a, b Link) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
		f.Tenants, f.Links = append(f.Tenants, tenants...), append(f.Links, links...)
		if len(tenants) > 0 {
			f.Pictures = append(f.Pictures, drawFleet(s.Hub, tenants, links))
		}
	}
	f.count()
	return f, nil
}

// count adds up the tenants by tier and by control, in the order of the controls' table. It leaves out those that no tenant has.
func (f *Fleet) count() {
	f.Tiers, f.Controls = []TierCount{}, []ControlCount{}
	for _, c := range compliance.Controls {
		count := ControlCount{ID: c.ID, Text: c.Text}
		for _, t := range f.Tenants {
			switch {
			case slices.Contains(t.Met, c.ID):
				count.Met++
			case slices.Contains(t.Unused, c.ID):
				count.Unused++
			case slices.ContainsFunc(t.NotMet, func(g Gap) bool { return g.ID == c.ID }):
				count.NotMet++
			}
		}
		if count.Met+count.NotMet+count.Unused > 0 {
			f.Controls = append(f.Controls, count)
		}
	}
	for _, tier := range compliance.Tiers {
		count := TierCount{Tier: tier}
		for _, t := range f.Tenants {
			if t.ComplianceTier == tier {
				count.Tenants++
				count.NotMet += min(1, len(t.NotMet))
			}
		}
		if count.Tenants > 0 {
			f.Tiers = append(f.Tiers, count)
		}
	}
}

func commaList[S ~string](values []S) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return strings.Join(texts, ", ")
}
