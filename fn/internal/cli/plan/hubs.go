package plan

import "leasehold.dev/leasehold/fn/internal/cli/load"

// Join adds the plan for another hub to this one.
func (p *Plan) Join(other *Plan) {
	p.DataAtRisk, p.Incomplete = p.DataAtRisk || other.DataAtRisk, p.Incomplete || other.Incomplete
	p.Problems, p.Warnings = load.Sorted(append(p.Problems, other.Problems...)), load.Sorted(append(p.Warnings, other.Warnings...))
	p.Tenants, p.Records = append(p.Tenants, other.Tenants...), append(p.Records, other.Records...)
	p.costs = append(p.costs, other.costs...)
	for _, text := range other.Notes {
		p.note("%s", text)
	}
}

// NameHub marks everything in the plan as belonging to one hub of several. An empty name changes nothing.
func (p *Plan) NameHub(hub string) {
	for _, t := range p.Tenants {
		t.Hub = hub
	}
	for _, r := range p.Records {
		r.Hub = hub
	}
	for i := range p.costs {
		p.costs[i].Hub = hub
	}
	p.Problems, p.Warnings = load.OnHub(hub, p.Problems), load.OnHub(hub, p.Warnings)
}

// onHub returns the words that follow a name in a heading.
func onHub(hub string) string {
	if hub == "" {
		return ""
	}
	return " in " + hub
}
