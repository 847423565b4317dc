package plan

import (
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/page"
)

const (
	// CommentLimit is the most bytes that a comment has. GitHub takes 65,536 characters, and the rest is left for what a workflow adds.
	CommentLimit = 64_000
	// sectionFloor is the room that a section keeps, however long the earlier ones are.
	sectionFloor = 2_500
	// sectionFrame is the room that a section's heading and its note of what is left out take.
	sectionFrame = 400
	// costRoom is the most room that the cost takes.
	costRoom = 6_000
	// longestLine is the most characters of one line that are shown.
	longestLine = 1_000
)

// A section is a list that can be cut between any two lines.
type section struct {
	heading string
	items   []page.Item
	// tone is that of the note of what is left out.
	tone page.Tone
}

// Comment returns the plan as a comment for a pull request: data at risk, then access, then cost, then the rest. If that
// is too long, the earlier sections get the room first, and each says how much of it is left out. The counts at the top are always whole.
func (p *Plan) Comment() string {
	risks, access, others := p.sortChanges()
	notes := make([]page.Item, len(p.Notes))
	for i, note := range p.Notes {
		notes[i] = page.Item{Label: "note", Text: note}
	}
	sections := []section{
		{heading: "Data at risk", items: risks, tone: page.Danger},
		{heading: "Access", items: access},
		{heading: "Refused", items: findingItems(page.Danger, "refused", p.Problems)},
		{heading: "Notes", items: notes},
		{heading: "Other changes", items: others},
		{heading: "Warnings", items: findingItems(page.Warning, "warning", p.Warnings)},
	}
	const beforeCost = 2
	headline, costs := markdown(p.writeHeadline), p.costWithin(costRoom)
	// An empty line comes before the cost, and before each section.
	room, floors := CommentLimit-len(headline)-len(costs)-(len(sections)+1), make([]int, len(sections))
	for i, s := range sections {
		if len(s.items) > 0 {
			floors[i] = sectionFloor
		}
		room -= floors[i]
	}
	texts := make([]string, len(sections))
	for i, s := range sections {
		texts[i] = s.within(room + floors[i])
		room -= len(texts[i]) - floors[i]
	}
	parts := slices.Concat([]string{headline}, texts[:beforeCost], []string{costs}, texts[beforeCost:])
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

func markdown(write func(page.Page)) string {
	out := &page.Markdown{}
	write(out)
	return out.String()
}

// costWithin returns the change in cost, with as many of its rows as fit.
func (p *Plan) costWithin(room int) string {
	for rows := 32; ; rows /= 2 {
		if text := markdown(func(out page.Page) { p.Cost.WriteChange(out, rows) }); len(text) <= room || rows == 0 {
			return text
		}
	}
}

// within returns the section with as many of its lines as fit in some bytes.
func (s section) within(room int) string {
	if len(s.items) == 0 {
		return ""
	}
	var shown []page.Item
	room -= sectionFrame
	for _, item := range s.items {
		if text := []rune(item.Text); len(text) > longestLine {
			item.Text = string(text[:longestLine]) + "... (cut short)"
		}
		if room -= len(markdown(func(out page.Page) { out.List([]page.Item{item}) })); room < 0 {
			break
		}
		shown = append(shown, item)
	}
	return markdown(func(out page.Page) {
		out.Heading(s.heading)
		out.List(shown)
		if more := len(s.items) - len(shown); more > 0 {
			out.Paragraph(s.tone, fmt.Sprintf("Left out of this comment, for length: %s of %q. Read the whole plan before you merge.", page.Count(more, "more line"), s.heading))
		}
	})
}

// sortChanges divides every change into three lists, each with its worst lines first. Tenants with
// the same change share a line, unless it puts data at risk, where each must be named.
func (p *Plan) sortChanges() (risks, access, others []page.Item) {
	type line struct {
		change Change
		who    []string
	}
	var lines []*line
	alike := map[page.Item]*line{}
	add := func(who string, c Change) {
		if l := alike[c.item()]; l != nil && !c.DataAtRisk {
			l.who = append(l.who, who)
			return
		}
		lines = append(lines, &line{change: c, who: []string{who}})
		alike[c.item()] = lines[len(lines)-1]
	}
	for _, r := range p.Records {
		for _, c := range r.Effects {
			add(r.String()+onHub(r.Hub), c)
		}
	}
	for _, t := range p.Tenants {
		for _, c := range t.Changes {
			add(t.Name+onHub(t.Hub), c)
		}
	}
	slices.SortStableFunc(lines, func(a, b *line) int { return a.change.rank() - b.change.rank() })
	for _, l := range lines {
		item := l.change.item()
		item.Text = firstFew(l.who) + ": " + item.Text
		switch {
		case l.change.DataAtRisk:
			risks = append(risks, item)
		case slices.Contains([]Type{Gained, Opened, Lost, Closed}, l.change.Type), l.change.Subject == subjectDevelopers:
			access = append(access, item)
		default:
			others = append(others, item)
		}
	}
	for _, r := range p.Records {
		others = append(others, page.Item{Label: string(r.Action), Text: strings.TrimSuffix(r.String()+onHub(r.Hub)+": "+strings.Join(r.Changes, "; "), ": ")})
	}
	return risks, access, others
}

// rank orders changes, so that a cut takes those that matter least: what cannot be undone is before what can, and new access before lost access.
func (c Change) rank() int {
	order := []Type{Destroyed, Deleted, Expiry, Moved, Orphaned, Gained, Opened, Lost, Closed, Armed, Pruned, Replaced, Shrunk, Warning}
	if i := slices.Index(order, c.Type); i >= 0 {
		return i
	}
	return len(order)
}

func findingItems(tone page.Tone, label string, findings []load.Problem) []page.Item {
	items := make([]page.Item, len(findings))
	for i, finding := range findings {
		items[i] = page.Item{Tone: tone, Label: label, Text: finding.String()}
	}
	return items
}
