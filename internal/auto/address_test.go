package auto

import (
	"strings"
	"testing"
	"time"
)

func TestWordsGoToOneRunAtMost(t *testing.T) {
	type three struct{ shop, camp, docs *Run }
	waits := func(r *Run) { r.Questions = []Question{{Until: noon.Add(time.Minute)}} }
	for _, row := range []struct {
		written, want string
		arrange       func(three)
	}{
		{"use tabs", "docs|use tabs", nil},
		{"stop", "docs|stop", nil},
		{"stop using mocks", "docs|stop using mocks", nil},
		{"note: be brief", "docs|note: be brief", nil},
		{"Stop all!", "shop camp docs|Stop all!", nil},
		{"use tabs", "shop|use tabs", func(r three) { waits(r.shop) }},
		{"use tabs", "|use tabs", func(r three) { r.shop.Wrote = noon }},
		{"use tabs", "|use tabs", func(r three) {
			r.shop.Asked, r.camp.Asked, r.docs.Asked = time.Time{}, time.Time{}, noon.Add(-time.Hour)
		}},
		{"Fix-Login: use tabs", "camp|use tabs", nil},
		{"parser: stop", "shop|stop", nil},
		{"stop the parser run", "shop|stop", nil},
		{"stop fix-login", "camp|stop", nil},
		{"use tabs in fix-login", "camp|use tabs in fix-login", nil},
		{"in handbook, use tabs", "docs|in handbook, use tabs", func(r three) { waits(r.shop) }},
		{"as the handbook says", "|as the handbook says", func(r three) { waits(r.shop) }},
		{"web-shop: use tabs", "|use tabs", nil},
		{"stop web-shop", "|stop", nil},
	} {
		runs := three{
			&Run{ID: "shop", Root: "/src/web-shop", Task: "mend the parser", Asked: noon.Add(-3 * time.Minute)},
			&Run{ID: "camp", Root: "/camps/1", Main: "/src/web-shop", Camp: "fix-login", Task: "mend the form", Asked: noon.Add(-2 * time.Minute)},
			&Run{ID: "docs", Root: "/src/handbook", Task: "proofread it", Asked: noon.Add(-time.Minute)},
		}
		if row.arrange != nil {
			row.arrange(runs)
		}
		to, words := Address(noon, row.written, []*Run{runs.shop, runs.camp, runs.docs})
		if got := strings.Join(each(to, func(r *Run) string { return r.ID }), " ") + "|" + words; got != row.want {
			t.Errorf("%q gives %q, want %q", row.written, got, row.want)
		}
	}
}

func TestALoneRunTakesAllWordsAndOnlyItsProjectNamesIt(t *testing.T) {
	runs := []*Run{{Root: "/src/shop", Task: "remove the logging"}}
	for written, want := range map[string]string{"stop shop": "stop", "stop logging": "stop logging", "logging: keep errors": "logging: keep errors"} {
		if to, words := Address(noon, written, runs); len(to) != 1 || words != want {
			t.Errorf("%q gives %v, %q", written, to, words)
		}
	}
}
