package money

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestParseTakesWhatPeopleWrite(t *testing.T) {
	for written, want := range map[string]float64{
		"5": 5, "$5": 5, "5$": 5, "$ 5": 5, "US$5": 5, "5 USD": 5, "usd 5": 5, "5 Dollars": 5, `"5"`: 5, "\ufeff5\r\n": 5,
		"5.50": 5.5, "5,50": 5.5, "5,5": 5.5, ".5": 0.5, "0,125": 0.125, "1,200.50": 1200.5, "0.0001": 0.0001, "1000000": 1e6,
	} {
		if got, err := Parse(written); err != nil || got != Of(want) {
			t.Errorf("%q: got %v, %v", written, got, err)
		}
	}
}

func TestParseSaysWhyItRefuses(t *testing.T) {
	for want, inputs := range map[string][]string{
		"no positive number":     {"", "0", "0.00", "-1", "-$1", "$-1", "NaN", "Inf", "+Inf", "1e3", "0x10", "five", "€5", "5 6", "1.2.3", "1,2,3", ".", "$", "5%", "2h", "0.0000000001", "1_0"},
		"could be 1000 or 1.000": {"1,000", "$1,000"},
		"too large":              {"1000001", strings.Repeat("9", 400)},
	} {
		for _, written := range inputs {
			if got, err := Parse(written); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, %v", written, got, err)
			}
		}
	}
}

func TestAmountsAreShownAndStored(t *testing.T) {
	for usd, want := range map[float64]string{0: "$0.00", 0.00001: "<$0.0001", 0.0042: "$0.0042", 0.125: "$0.125", 0.5: "$0.50", 5: "$5.00", 12.345678: "$12.35"} {
		var back Dollars
		data, _ := json.Marshal(Of(usd))
		if err := json.Unmarshal(data, &back); err != nil || back != Of(usd) || back.String() != want {
			t.Errorf("%v: stored as %s, shown as %s, %v", usd, data, back, err)
		}
	}
}
