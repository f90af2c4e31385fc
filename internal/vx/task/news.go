package task

import (
	"slices"

	"marchas/internal/git"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// What a project's news keeps. The oldest goes first.
const (
	mostNews      = 50
	mostListeners = 100
)

// News says that a task is done.
type News struct {
	Number  int    `json:"number"`
	Task    string `json:"task"`
	Commits int    `json:"commits"`
	Latest  string `json:"latest"` // the subject of the last commit
}

type listener struct {
	Session string `json:"session"`
	Heard   int    `json:"heard"` // the number of the last news that it was told
}

// newsRecord spares a prompt the reading of every task.
type newsRecord struct {
	Last      int        `json:"last"`
	News      []News     `json:"news"`
	Listeners []listener `json:"listeners"`
}

func (p *Project) newsFile() store.File[newsRecord] {
	return store.File[newsRecord]{Path: p.State("news.json"), Version: 1}
}

func (l *Locked) announce(commits []git.Commit) error {
	add := func(r *newsRecord) error {
		r.Last++
		r.News = slices.DeleteFunc(r.News, func(n News) bool { return n.Task == l.ID })
		r.News = store.AppendKeeping(r.News, News{r.Last, l.ID, len(commits), text.Cut(text.Line(commits[len(commits)-1].Subject), 100)}, mostNews)
		return nil
	}
	_, err := l.Project.newsFile().Update(add)
	if store.IsDamaged(err) { // now set aside; the tasks hold the facts
		_, err = l.Project.newsFile().Update(add)
	}
	return err
}

// TakeNews returns, once for each session, the tasks that have become done and still are.
func (p *Project) TakeNews(session string) []News {
	if p.ID == "" {
		return nil
	}
	isSession := func(l listener) bool { return l.Session == session }
	heard := func(r *newsRecord) int {
		if at := slices.IndexFunc(r.Listeners, isSession); at >= 0 {
			return r.Listeners[at].Heard
		}
		return 0
	}
	if r, err := p.newsFile().Load(); err != nil || len(r.News) == 0 || heard(&r) >= r.Last {
		return nil
	}
	var fresh []News
	// If this can't be written, the news is told again at the next prompt.
	_, _ = p.newsFile().Update(func(r *newsRecord) error {
		r.News = slices.DeleteFunc(r.News, func(n News) bool {
			t, err := p.Load(n.Task)
			return err != nil || t.Status != Done
		})
		since := heard(r)
		fresh = slices.DeleteFunc(slices.Clone(r.News), func(n News) bool { return n.Number <= since })
		r.Listeners = store.AppendKeeping(slices.DeleteFunc(r.Listeners, isSession), listener{session, r.Last}, mostListeners)
		return nil
	})
	return fresh
}
