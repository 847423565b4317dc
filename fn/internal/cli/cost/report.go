package cost

import (
	"cmp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/core/charge"
)

// A Payer is a tenant, as TEAM/NAME, or a created cluster.
type Payer struct {
	Name string `json:"name"`
	// Hub is set if the tree has overlays for several hubs.
	Hub       string `json:"hub,omitempty"`
	IsCluster bool   `json:"-"`
}

// A Status says what happens to a resource. It is empty for one that is simply declared.
type Status string

// The statuses.
const (
	Added   Status = "added"
	Changed Status = "changed"
	Removed Status = "removed"
	// Retained means that it stays in AWS with no declaration, and is still billed.
	Retained Status = "retained"
	// Existing means that it gets a declaration, and AWS bills for it already.
	Existing Status = "existing"
	// Unsure means that what AWS bills for it now is not known.
	Unsure Status = "unsure"
)

// A Line is one resource before and after a change. Either side may be nil. An estimate is a change from nothing.
type Line struct {
	Payer
	Status        Status
	Before, After *Resource
}

// Lines returns the lines that count resources in full.
func (p Payer) Lines(status Status, resources ...Resource) []Line {
	lines := make([]Line, len(resources))
	for i := range resources {
		lines[i] = Line{Payer: p, Status: status, After: &resources[i]}
	}
	return lines
}

// A Report is a monthly cost, or the change in one. Its amount is the sum of its tenants and clusters.
type Report struct {
	Amount
	Prices   *Table     `json:"prices"`
	Teams    []*Team    `json:"teams"`
	Tenants  []*Account `json:"tenants"`
	Clusters []*Account `json:"clusters"`
	// Notes say what the report could not know.
	Notes []string `json:"notes,omitempty"`
}

// A Team is the sum of its tenants.
type Team struct {
	Name string `json:"name"`
	Amount
}

// An Account is the sum of one payer's items.
type Account struct {
	Payer
	Amount
	Items []Item `json:"items"`
}

// An Item is a priced line.
type Item struct {
	Name    string `json:"name"`
	Service string `json:"service,omitempty"`
	Region  string `json:"region,omitempty"`
	Status  Status `json:"status,omitempty"`
	// Size is what its amount follows from. SizeBefore is set if a change alters that.
	Size       string `json:"size,omitempty"`
	SizeBefore string `json:"sizeBefore,omitempty"`
	Amount
	// Usage lists what is billed on top of the amount.
	Usage []Usage `json:"usage,omitempty"`

	// onlyUsage means that it has no charge but those in Usage.
	onlyUsage bool
}

// A Usage is something that is priced by how much it is used.
type Usage struct {
	For string `json:"for"`
	// Price is nil if it is unknown.
	Price *float64 `json:"price"`
	Unit  string   `json:"unit"`
}

// Price prices lines, and adds them up by payer and by team.
func (t *Table) Price(lines []Line) *Report {
	r := &Report{Amount: zero(), Prices: t, Teams: []*Team{}, Tenants: []*Account{}, Clusters: []*Account{}}
	accounts := map[Payer]*Account{}
	for _, line := range lines {
		account := accounts[line.Payer]
		if account == nil {
			account = &Account{Payer: line.Payer, Amount: zero(), Items: []Item{}}
			accounts[line.Payer] = account
		}
		if line.Before != nil || line.After != nil {
			item := t.item(line)
			account.Items = append(account.Items, item)
			account.add(item.Amount)
		}
	}
	teams := map[string]*Team{}
	for _, account := range accounts {
		r.add(account.Amount)
		if account.IsCluster {
			r.Clusters = append(r.Clusters, account)
			continue
		}
		r.Tenants = append(r.Tenants, account)
		name, _, _ := strings.Cut(account.Name, "/")
		if teams[name] == nil {
			teams[name] = &Team{Name: name}
			r.Teams = append(r.Teams, teams[name])
		}
		teams[name].add(account.Amount)
	}
	byName := func(a, b *Account) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Hub, b.Hub)) }
	slices.SortFunc(r.Tenants, byName)
	slices.SortFunc(r.Clusters, byName)
	slices.SortFunc(r.Teams, func(a, b *Team) int { return cmp.Compare(a.Name, b.Name) })
	return r
}

func (t *Table) item(line Line) Item {
	shown := cmp.Or(line.After, line.Before)
	item := Item{Name: shown.Name, Service: shown.Service, Region: shown.Region, Status: line.Status, Size: shown.Size, Amount: zero(), onlyUsage: true}
	if line.Before != nil && line.Before.Size != shown.Size {
		item.SizeBefore = line.Before.Size
	}
	for _, c := range shown.Charges {
		if c.For != "" {
			item.Usage = append(item.Usage, Usage{For: c.For, Price: t.Regions[shown.Region][c.Rate], Unit: c.Unit})
		}
	}
	item.metered = line.Before == nil && len(item.Usage) > 0
	var sum Amount
	// Quantities are compared before they are priced, so an unknown price does not matter unless its quantity changes.
	for key, sides := range quantities(line) {
		before, after, price := sides[0], sides[1], t.Regions[key.region][key.rate]
		amount := Amount{idle: difference(before.Idle, after.Idle, price), ceiling: difference(before.Ceiling, after.Ceiling, price)}
		if before.Unsized != after.Unsized {
			amount = Amount{idle: figure{partial: true}, ceiling: figure{partial: true}, Unknown: []string{unknownSize}}
		} else if amount.idle.partial || amount.ceiling.partial {
			amount.Unknown = []string{key.rate + " in " + key.region}
		}
		sum.add(amount)
		item.onlyUsage = false
	}
	item.add(Amount{idle: sum.idle.whole(), ceiling: sum.ceiling.whole(), Unknown: sum.Unknown})
	return item
}

// unknownSize is what an amount leaves out if a resource's quantity is not known.
const unknownSize = "a resource of unknown size"

type rateInRegion struct{ region, rate string }

// quantities pairs the charges of a line's two sides, apart from those that go by usage.
func quantities(line Line) map[rateInRegion][2]charge.Charge {
	pairs := map[rateInRegion][2]charge.Charge{}
	for side, r := range []*Resource{line.Before, line.After} {
		if r == nil {
			continue
		}
		for _, c := range r.Charges {
			if key := (rateInRegion{region: r.Region, rate: c.Rate}); c.For == "" {
				pair := pairs[key]
				pair[side] = c
				pairs[key] = pair
			}
		}
	}
	return pairs
}
