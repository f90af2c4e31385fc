package auto

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"marchas/internal/sys/text"
)

// replyWindow is how long after a run's question words still count as a reply to it.
const replyWindow = 30 * time.Minute

// Label names the run on the phone: its project, its camp if it has one, and its task.
func (r *Run) Label() string {
	place := text.Cut(r.projectName(), 24)
	if r.Camp != "" {
		place += "/" + text.Cut(r.Camp, 20)
	}
	if r.Task == "" {
		return place
	}
	return place + " · " + text.Cut(text.Line(r.Task), 40)
}

func (r *Run) projectName() string { return filepath.Base(cmp.Or(r.Main, r.Root)) }

// Address decides which of the runs on one phone the words are for, and returns
// them without the name that addressed it. Only "stop all" is for more than one;
// none means that the person must be asked.
func Address(now time.Time, written string, runs []*Run) (to []*Run, words string) {
	if StopsAll(written) {
		return runs, written
	}
	named, words := calledByName(written, runs)
	switch {
	case len(runs) == 1:
		return runs, words
	case len(named) > 0:
		return ifAlone(named), words
	}
	asker := lastAsker(now, runs)
	mentioned, leads := mentionedIn(wordsOf(written), runs)
	// "use the docs theme" may answer a question of one run and only happen to name another.
	answersAnother := asker != nil && asker.Pending(now) != nil && !slices.Contains(mentioned, asker)
	switch {
	case len(mentioned) > 0 && (leads || !answersAnother):
		return ifAlone(mentioned), words
	case len(mentioned) == 0 && asker != nil:
		return []*Run{asker}, words
	}
	return nil, words
}

func ifAlone(runs []*Run) []*Run {
	if len(runs) > 1 {
		return nil
	}
	return runs
}

// calledByName reads "NAME: words" and "stop NAME". A word of its task names a
// run only where there are others to tell it from.
func calledByName(written string, runs []*Run) (named []*Run, words string) {
	name, words, hasColon := strings.Cut(written, ":")
	nameWords := slices.DeleteFunc(wordsOf(name), isFiller)
	if words = strings.TrimSpace(words); !hasColon || words == "" {
		all := nameWords
		nameWords, words = slices.DeleteFunc(slices.Clone(all), isStopWord), ActStop
		if len(nameWords) == len(all) {
			return nil, written
		}
	}
	byPlace := those(runs, func(r *Run) bool { return allAmong(nameWords, r.projectName()+" "+r.Camp) })
	if len(byPlace) > 0 {
		return byPlace, words
	}
	byTask := those(runs, func(r *Run) bool { return allAmong(nameWords, r.projectName()+" "+r.Camp+" "+r.Task) })
	if len(byTask) > 0 && len(runs) > 1 {
		return byTask, words
	}
	return nil, written
}

func allAmong(words []string, name string) bool {
	known := wordsOf(name)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(known, word) })
}

// mentionedIn returns the runs whose camp or task, or else whose project, the
// words spell out. leads says that they begin with it, as in "in shop, use tabs".
func mentionedIn(words []string, runs []*Run) (mentioned []*Run, leads bool) {
	mentions := func(name string) bool {
		spelled := wordsOf(name)
		for at := 0; len(spelled) > 0 && at+len(spelled) <= len(words); at++ {
			if slices.Equal(words[at:at+len(spelled)], spelled) {
				leads = leads || at <= 1
				return true
			}
		}
		return false
	}
	if mentioned = those(runs, func(r *Run) bool { return mentions(r.Camp) || mentions(r.Task) }); len(mentioned) == 0 {
		mentioned = those(runs, func(r *Run) bool { return mentions(r.projectName()) })
	}
	return mentioned, leads
}

// lastAsker returns the run with the latest open question. With none open it is the one that asked
// last, unless that is long ago or another run has written since, which the words may answer instead.
func lastAsker(now time.Time, runs []*Run) *Run {
	byAsking := func(a, b *Run) int { return a.Asked.Compare(b.Asked) }
	if waiting := those(runs, func(r *Run) bool { return r.Pending(now) != nil }); len(waiting) > 0 {
		return slices.MaxFunc(waiting, byAsking)
	}
	last := slices.MaxFunc(runs, byAsking)
	overtaken := slices.ContainsFunc(runs, func(r *Run) bool { return r != last && r.Wrote.After(last.Asked) })
	if overtaken || now.Sub(last.Asked) > replyWindow {
		return nil
	}
	return last
}

func those(runs []*Run, match func(*Run) bool) []*Run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *Run) bool { return !match(r) })
}
