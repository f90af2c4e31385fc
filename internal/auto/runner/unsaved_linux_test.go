package runner

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
)

// inOwnMounts runs the test again in a mount namespace of its own, and reports whether this is that run.
func inOwnMounts(t *testing.T) bool {
	const inside = "MARCHAS_TEST_OWN_MOUNTS"
	if os.Getenv(inside) != "" {
		return true
	}
	if err := exec.CommandContext(t.Context(), "unshare", "-Urm", "true").Run(); err != nil {
		t.Skip("no mount namespace can be made here:", err)
	}
	cmd := exec.CommandContext(t.Context(), "unshare", "-Urm", os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inside+"=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

// onSmallDisk starts a run whose state is on a disk of its own. spoil makes that disk take nothing more.
func onSmallDisk(t *testing.T, fault string) (g *rig, spoil, mend func()) {
	g = newRig(t)
	state := paths.StateHome()
	g.must(os.MkdirAll(state, 0o700))
	g.must(syscall.Mount("tmpfs", state, "tmpfs", 0, "size=1m"))
	t.Cleanup(func() { _ = syscall.Unmount(state, syscall.MNT_DETACH) })
	g.launch()
	g.edit("half done", "mine now")
	if fault == "full" {
		return g, func() { _ = os.WriteFile(state+"/filler", make([]byte, 2<<20), 0o600) }, func() { g.must(os.Remove(state + "/filler")) }
	}
	remount := func(flags uintptr) func() {
		return func() { g.must(syscall.Mount("", state, "", syscall.MS_REMOUNT|syscall.MS_BIND|flags, "")) }
	}
	return g, remount(syscall.MS_RDONLY), remount(0)
}

func TestARunCanBeStoppedWhenItsStateCannotBeSaved(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	for _, fault := range []string{"full", "read-only"} {
		t.Run(fault+" from the phone", func(t *testing.T) {
			g, spoil, mend := onSmallDisk(t, fault)
			seen, _ := g.watch()
			g.until("the watcher has nothing to write", func() bool { return g.run().Watched })
			time.Sleep(3 * tick)
			spoil()
			g.refused("ask", whichStore, "is "+fault)
			g.want(g.call("notify", `{"title":"Help"}`), "sent", true)
			g.phone.Send(phone.Event{Kind: phone.Text, Text: "use tabs"})
			g.phone.Send(phone.Event{Kind: phone.Text, Text: "stop"})
			seen(`"halt":true`)
			g.equal(g.run().WrappingUp(clock.Now()), true)
			sent := func() string { return fmt.Sprint(g.phone.Notices()) }
			g.until("the phone has the report", func() bool { return strings.Contains(sent(), "half done (still open") })
			g.until("and the fate of its words", func() bool { return strings.Contains(sent(), "Not passed on") })
			g.equal(strings.Count(sent(), "blocked by the disk"), 1)

			mend()
			seen(`"over":true`)
			g.equal(g.read("value.txt"), "mine now\n")
		})
		t.Run(fault+" at the terminal", func(t *testing.T) {
			g, spoil, mend := onSmallDisk(t, fault)
			spoil()
			g.has(g.slash("stop").ToUser, "The run is stopped", "is "+fault)
			ruling, _ := g.run().Rule(clock.Now(), auto.Act{OnlyReads: func() bool { return false }})
			g.has(ruling.Reason, "must stop")
			g.has(g.endTurn().ToUser, "is "+fault)
			mend()
			g.slash("extend")
			g.equal(g.run().WrappingUp(clock.Now()), false)
		})
	}
}
