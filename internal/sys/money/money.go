// Package money reads, sums and shows amounts of US dollars.
package money

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"marchas/internal/sys/text"
)

// Dollars counts billionths of a dollar, so that sums are exact. In JSON it is a number of dollars.
type Dollars int64

// One is a dollar.
const One Dollars = 1e9

// most bounds every amount that is read, far below where a sum would overflow.
const most = 1_000_000

// Of converts a host's figure. One that is no positive number is zero.
func Of(usd float64) Dollars {
	if math.IsNaN(usd) || usd <= 0 {
		return 0
	}
	return Dollars(math.Round(min(usd, most) * float64(One)))
}

// Float is the number of dollars.
func (d Dollars) Float() float64 { return float64(d) / float64(One) }

// String gives cents, and below a dollar up to two more places, so that a small amount never reads as none.
func (d Dollars) String() string {
	switch {
	case d >= One:
		return fmt.Sprintf("$%.2f", d.Float())
	case d > 0 && d < One/10_000:
		return "<$0.0001"
	}
	return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("$%.4f", d.Float()), "0"), "0")
}

// Known is nil for a sum of nothing but unpriced requests, which must not read as free.
func (d Dollars) Known(someUnpriced bool) *Dollars {
	if d == 0 && someUnpriced {
		return nil
	}
	return &d
}

// Text shows a sum of requests, as in "$1.20", "$1.20 + unpriced" or "unpriced".
func (d Dollars) Text(someUnpriced bool) string {
	switch {
	case d.Known(someUnpriced) == nil:
		return "unpriced"
	case someUnpriced:
		return d.String() + " + unpriced"
	}
	return d.String()
}

// Number spells the amount as [Parse] reads it, with nothing rounded.
func (d Dollars) Number() string { return strconv.FormatFloat(d.Float(), 'f', -1, 64) }

// MarshalJSON implements json.Marshaler.
func (d Dollars) MarshalJSON() ([]byte, error) { return []byte(d.Number()), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (d *Dollars) UnmarshalJSON(data []byte) error {
	var usd float64
	err := json.Unmarshal(data, &usd)
	*d = Of(usd)
	return err
}

// Parse reads a positive amount as a person writes it: 5, $5, 5 USD, 2.50, 2,50 or 1,200.50.
// Its error gives the cause and the fix.
func Parse(written string) (Dollars, error) {
	shown := text.Cut(text.Line(written), 40)
	number := strings.ToLower(strings.Trim(written, "\ufeff \t\r\n\"'"))
	for _, unit := range []string{"us$", "$", "usd", "dollars", "dollar"} {
		number = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(number, unit), unit))
	}
	before, after, hasComma := strings.Cut(number, ",")
	thousands, _, hasPoint := strings.Cut(after, ".")
	switch {
	case !hasComma || !isDigits(before+thousands):
	case hasPoint && len(thousands) == 3:
		number = before + after
	case len(after) == 3 && before != "0":
		return 0, fmt.Errorf("%q could be %s or %s; write one of those", shown, before+after, before+"."+after)
	default:
		number = before + "." + after
	}
	usd, _ := strconv.ParseFloat(number, 64) // what it can't read is zero, or too large
	switch {
	case !isDigits(strings.Replace(number, ".", "", 1)) || Of(usd) == 0:
		return 0, fmt.Errorf("%q is no positive number of US dollars; write one such as 5 or 2.50", shown)
	case usd > most:
		return 0, fmt.Errorf("%q is too large; write at most %d", shown, most)
	}
	return Of(usd), nil
}

func isDigits(s string) bool { return strings.Trim(s, "0123456789") == "" }
