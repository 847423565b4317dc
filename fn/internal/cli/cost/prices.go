package cost

import (
	_ "embed" // The built-in table is a file.
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// BuiltInText is the built-in table as it is written, with its units and sources.
//
//go:embed prices.yaml
var BuiltInText string

// A Table holds prices in US dollars.
type Table struct {
	Name string `json:"name"`
	Date string `json:"date"`
	// Regions holds the prices of each region by rate. A nil price is unknown.
	Regions map[string]map[string]*float64 `json:"-"`
}

// BuiltIn returns the table that is used unless the user gives one.
var BuiltIn = sync.OnceValue(func() *Table {
	table := &Table{}
	if err := yaml.Unmarshal([]byte(BuiltInText), table); err != nil {
		panic(err) // The file is embedded, and the tests read it.
	}
	return table
})

// dearest is above any real price, and keeps every sum exact in cents.
const dearest = 10_000

var (
	dateFormat = regexp.MustCompile(`^\d{4}-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?$`)
	regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)
	typedRate  = regexp.MustCompile(`^(` + regexp.QuoteMeta(charge.InstanceRate) + `|` + regexp.QuoteMeta(charge.CacheNodeRate) + `cache\.)[a-z0-9-]+\.[a-z0-9-]+$`)
)

// A tableReader collects the problems of a user's table.
type tableReader struct {
	file     string
	problems []load.Problem
}

// ReadTable reads a user's table, or returns all of its problems.
func ReadTable(file string, from io.Reader) (*Table, []load.Problem) {
	const remedy = "; `leasehold cost --print-prices` prints a table to start from"
	r, decoder := &tableReader{file: file}, yaml.NewDecoder(from)
	var root, next yaml.Node
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return nil, []load.Problem{{File: file, Message: "has no prices" + remedy}}
	} else if err != nil {
		return nil, []load.Problem{{File: file, Message: err.Error() + remedy}}
	}
	for err := decoder.Decode(&next); !errors.Is(err, io.EOF); err = decoder.Decode(&next) {
		if err != nil || next.Content[0].Tag != "!!null" {
			r.add(next, "", "has a second document; keep every region in the first")
			break
		}
	}
	fields := r.mapping(root, "")
	table := &Table{Name: strings.TrimSpace(fields["name"].Value), Date: fields["date"].Value, Regions: map[string]map[string]*float64{}}
	for key, node := range fields {
		if known := []string{"name", "date", "regions"}; !slices.Contains(known, key) {
			r.add(node, key, "is not a field of a table of prices; use "+problem.Or(known)+problem.DidYouMean(key, known))
		}
	}
	if !dateFormat.MatchString(table.Date) {
		r.add(fields["date"], "date", strconv.Quote(table.Date)+" is not a date; write when the prices held, as 2026-08 or 2026-08-31")
	}
	for region, node := range r.mapping(fields["regions"], "regions") {
		table.Regions[region] = r.region(region, node)
	}
	if len(table.Regions) == 0 {
		r.add(fields["regions"], "regions", "has no region"+remedy)
	}
	if table.Name == "" {
		table.Name = "prices in " + file
	}
	return table, load.Sorted(r.problems)
}

func (r *tableReader) region(name string, node yaml.Node) map[string]*float64 {
	field, prices := "regions."+name, map[string]*float64{}
	if !regionName.MatchString(name) {
		r.add(node, field, "is not a region; use a name such as eu-west-1")
	}
	rates := slices.Sorted(maps.Keys(BuiltIn().Regions["us-east-1"]))
	for rate, value := range r.mapping(node, field) {
		var price *float64
		switch err := value.Decode(&price); {
		case !slices.Contains(rates, rate) && !typedRate.MatchString(rate):
			r.add(value, field+"."+rate, "is not something that Leasehold prices; use a key that `leasehold cost --print-prices` shows"+problem.DidYouMean(rate, rates))
		case err != nil, price != nil && !(*price >= 0 && *price <= dearest):
			r.add(value, field+"."+rate, strconv.Quote(value.Value)+" is not a price; write US dollars from 0 to 10000 as a number such as 0.12, with no quotes, sign or comma")
		}
		prices[rate] = price
	}
	return prices
}

// mapping returns a mapping's values by key, with those that it merges. A node that is missing or null has none.
func (r *tableReader) mapping(node yaml.Node, field string) map[string]yaml.Node {
	var values map[string]yaml.Node
	if err := node.Decode(&values); err != nil {
		r.add(node, field, "must be a mapping that has each key once ("+strings.Join(strings.Fields(err.Error()), " ")+")")
	}
	return values
}

func (r *tableReader) add(at yaml.Node, field, message string) {
	r.problems = append(r.problems, load.Problem{File: r.file, Line: at.Line, Field: field, Message: message})
}
