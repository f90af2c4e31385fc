package git

import (
	"fmt"
	"strings"
	"testing"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/testenv"
)

func TestOnlyOldAndSurplusRescuesExpire(t *testing.T) {
	testenv.Home(t)
	c := Client{Dir: testenv.Repo(t)}
	add := func(name string, days int) {
		testenv.Git(t, c.Dir, "update-ref", "refs/"+name+"/"+clock.Now().UTC().AddDate(0, 0, -days).Format(rescueTime), "HEAD")
	}
	rescue := func(name string) (left string) {
		if _, err := c.Rescue(t.Context(), "refs/shelf", name, "test"); err != nil {
			t.Fatal(err)
		}
		return testenv.Git(t, c.Dir, "for-each-ref", "--format=%(refname)", "refs/shelf*/*/*")
	}
	add("shelf/old", rescueDays+1)
	add("shelf2/other", rescueDays+1)
	if !strings.Contains(rescue("first"), "/old/") {
		t.Error("one of only two rescues expired")
	}
	for i := range keptRescues {
		add(fmt.Sprint("shelf/new", i), 1)
	}
	if left := rescue("second"); strings.Contains(left, "/old/") || len(strings.Fields(left)) != keptRescues+3 {
		t.Errorf("left: %s", left)
	}
}
