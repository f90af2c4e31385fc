package git

import (
	"fmt"
	"strings"
	"testing"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/testenv"
)

func TestOnlyOldAndSurplusBackupsExpire(t *testing.T) {
	testenv.Home(t)
	c := Client{Dir: testenv.Repo(t)}
	add := func(name string, days int) {
		testenv.Git(t, c.Dir, "update-ref", "refs/"+name+"/"+clock.Now().UTC().AddDate(0, 0, -days).Format(backupTime), "HEAD")
	}
	backup := func(name string) (left string) {
		if _, err := c.Backup(t.Context(), "refs/prefix", name, "test"); err != nil {
			t.Fatal(err)
		}
		return testenv.Git(t, c.Dir, "for-each-ref", "--format=%(refname)", "refs/prefix*/*/*")
	}
	add("prefix/old", backupDays+1)
	add("prefix2/other", backupDays+1)
	if !strings.Contains(backup("first"), "/old/") {
		t.Error("one of only two backups expired")
	}
	for i := range keptBackups {
		add(fmt.Sprint("prefix/new", i), 1)
	}
	if left := backup("second"); strings.Contains(left, "/old/") || len(strings.Fields(left)) != keptBackups+3 {
		t.Errorf("left: %s", left)
	}
}
