// Package charge says what AWS bills for a resource, as quantities. It holds no prices: only the CLI has those.
package charge

// hoursInAMonth is the length of the average month, by which AWS's own estimates go.
const hoursInAMonth = 730

// A Bill is all that AWS charges for one resource.
type Bill struct {
	// Size describes what the charges follow from, such as "2 x cache.t4g.small".
	Size    string
	Charges []Charge
}

// A Charge is a month's quantity of something that has one price.
type Charge struct {
	// Rate is the key of its price in a table of prices.
	Rate string
	// Idle is the quantity with no load, and Ceiling the most that the declaration lets it grow to.
	Idle, Ceiling float64
	// Unsized means that the quantity is not known.
	Unsized bool
	// For and Unit are set if usage alone decides the quantity. They are words such as "storage" and "a GB-month".
	For, Unit string
}

// Hourly returns the charge for something that is priced by the hour, and runs all month.
func Hourly(rate string, idle, ceiling float64) Charge {
	return Monthly(rate, idle*hoursInAMonth, ceiling*hoursInAMonth)
}

// Monthly returns the charge for something that is priced by the month.
func Monthly(rate string, idle, ceiling float64) Charge {
	return Charge{Rate: rate, Idle: idle, Ceiling: ceiling}
}

// Unsized returns the charge for something whose quantity is not known.
func Unsized(rate string) Charge { return Charge{Rate: rate, Unsized: true} }

// ByUsage returns a charge that no declaration bounds.
func ByUsage(rate, what, unit string) Charge { return Charge{Rate: rate, For: what, Unit: unit} }

// These are the units that several charges have.
const (
	PerGB      = "a GB"
	PerGBMonth = "a GB-month"
	PerMillion = "a million"
)

// These start the rates whose last part is a type of node.
const (
	InstanceRate  = "ec2."
	CacheNodeRate = "elasticache.node."
)
