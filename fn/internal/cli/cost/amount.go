package cost

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// An Amount is a monthly cost in US dollars, or a change in one.
type Amount struct {
	// Idle and Ceiling are the sums of what can be priced. Each is nil where it would be 0 only because something is unknown.
	Idle    *float64 `json:"idle"`
	Ceiling *float64 `json:"ceiling"`
	// Unknown names what the sums leave out, such as "ec2.p5.48xlarge in us-east-1".
	Unknown []string `json:"unknown,omitempty"`

	idle, ceiling figure
	// metered means that something which is priced by usage comes on top.
	metered bool
}

// A figure is a number of cents, and whether something unknown comes on top.
type figure struct {
	cents   int64
	partial bool
}

func (f figure) plus(other figure) figure {
	return figure{cents: f.cents + other.cents, partial: f.partial || other.partial}
}

// whole returns the figure as unknown if any part of it is. The price of a node's disk alone would mislead.
func (f figure) whole() figure {
	if f.partial {
		return figure{partial: true}
	}
	return f
}

// difference returns what a new quantity costs more than an old one. Each is rounded by itself, so a change is the difference between two reports.
func difference(before, after float64, price *float64) figure {
	if price == nil {
		return figure{partial: before != after}
	}
	return figure{cents: int64(math.Round(after**price*100) - math.Round(before**price*100))}
}

func (f figure) dollars() *float64 {
	if f.partial && f.cents == 0 {
		return nil
	}
	return new(float64(f.cents) / 100)
}

var english = message.NewPrinter(language.AmericanEnglish)

// text returns words such as "$1,200.50", "unknown" or "$1.00 + unknown". With signed, a rise has a plus sign.
func (f figure) text(signed bool) string {
	if f.dollars() == nil {
		return "unknown"
	}
	text := english.Sprintf("$%.2f", math.Abs(*f.dollars()))
	if f.cents < 0 {
		text = "-" + text
	} else if signed && f.cents > 0 {
		text = "+" + text
	}
	if f.partial {
		text += " + unknown"
	}
	return text
}

func (a *Amount) add(other Amount) {
	a.idle, a.ceiling = a.idle.plus(other.idle), a.ceiling.plus(other.ceiling)
	a.Idle, a.Ceiling, a.metered = a.idle.dollars(), a.ceiling.dollars(), a.metered || other.metered
	for _, what := range other.Unknown {
		if at, found := slices.BinarySearch(a.Unknown, what); !found {
			a.Unknown = slices.Insert(a.Unknown, at, what)
		}
	}
}

// zero returns an amount that is known to be nothing.
func zero() Amount { return Amount{Idle: new(0.0), Ceiling: new(0.0)} }

// unitPrice returns a price with all of its digits, and at least two decimals.
func unitPrice(price float64) string {
	whole, decimals, _ := strings.Cut(strconv.FormatFloat(price, 'f', -1, 64), ".")
	return "$" + whole + "." + decimals + strings.Repeat("0", max(0, 2-len(decimals)))
}
