package git

import "testing"

func TestWhichVersionsAreTooOld(t *testing.T) {
	for number, want := range map[string]bool{
		"1.99.0": true, "2.9.5": true, "2.34.1": true, "2.37.1 (Apple Git-137.1)": true,
		"2.38.0": false, "2.39.5 (Apple Git-154)": false, "2.100.0.windows.1": false, "3.0.0": false, "a build of my own": false,
	} {
		if got := isTooOld(number); got != want {
			t.Errorf("isTooOld(%q) = %v", number, got)
		}
	}
}
