package task

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"marchas/internal/git/checkout"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// idFile, in the repository's git folder, names its state. Every worktree finds it there without
// running git, it moves with the project, and no clone brings one along.
const idFile = "marchas-project"

// poolWait bounds the wait for other commands' checkouts.
const poolWait = 2 * time.Minute

// Project is a repository as vx knows it.
type Project struct {
	ID   string            // "" until the project has state
	Root string            // the main checkout; in a bare repository, the worktree that stands in for it
	Bare bool              // the repository has no main checkout of its own
	Here checkout.Checkout // the checkout from which it was found
	Yolo bool              // an agent may land a finished task locally, unasked

	dir        string // the folder from which it was found
	recordedAt string
}

type projectRecord struct {
	Root      string `json:"root"`
	CommonDir string `json:"git_dir"`
	Yolo      bool   `json:"yolo"`
}

// Find returns the project that holds dir. It writes nothing.
func Find(dir string) (*Project, error) {
	dir = RealPath(dir)
	here, ok := checkout.Find(dir)
	if !ok {
		return nil, hint.Add(fmt.Errorf("%s is not in a git repository", dir), "run vx in the project's checkout or in one of its camps")
	}
	p := &Project{ID: readID(here.CommonDir), Root: here.Main(), Here: here, dir: dir}
	var record projectRecord
	if p.ID != "" {
		record, _ = p.file().Load() // without it yolo is off, and the next change reports why
	}
	if was := record.CommonDir; was != "" && !paths.Same(was, here.CommonDir) && readID(was) == p.ID {
		p.ID, record = "", projectRecord{} // a copy of a project must not act on the original's camps
	}
	p.Yolo, p.recordedAt = record.Yolo, record.CommonDir
	if p.Bare = here.Bare(); p.Bare || p.Root == "" { // the latter in a worktree of a submodule
		p.Root = standIn(here, record.Root)
	}
	return p, nil
}

// standIn chooses the worktree that counts as the main checkout: the one recorded when vx was first
// used, else the one on the repository's default branch, else this one.
func standIn(here checkout.Checkout, recorded string) string {
	// The top folder of a bare layout has a .git too, but no files.
	if was, ok := checkout.Find(recorded); ok && was.Root == recorded && (was.Linked() || !was.Bare()) {
		return recorded
	}
	defaultBranch := checkout.Checkout{GitDir: here.CommonDir}.Branch()
	for _, worktree := range here.Worktrees() {
		if defaultBranch != "" && worktree.Branch() == defaultBranch {
			return RealPath(worktree.Root)
		}
	}
	return here.Root
}

// Moved reports whether the repository has moved since its state was last written.
func (p *Project) Moved() bool {
	return p.recordedAt != "" && !paths.Same(p.recordedAt, p.Here.CommonDir)
}

// Register gives the project its state if it has none, and records where it is.
func (p *Project) Register() error { return p.update(func(*projectRecord) {}) }

// SetYolo records whether an agent may land a finished task without asking.
func (p *Project) SetYolo(on bool) error {
	return p.update(func(record *projectRecord) { record.Yolo = on })
}

func (p *Project) update(change func(*projectRecord)) error {
	unlock, err := store.Lock(paths.State("projects", ".lock"), poolWait)
	if err != nil {
		return Unwritable(err)
	}
	defer unlock()
	if again, err := Find(p.Here.Root); err == nil {
		p.ID = again.ID // another command may have registered it meanwhile
	}
	if p.ID == "" {
		p.ID = RandomID()
		if err := store.WriteFile(filepath.Join(p.Here.CommonDir, idFile), []byte(p.ID+"\n")); err != nil {
			return err
		}
	}
	record, err := p.file().Update(func(record *projectRecord) error {
		record.Root, record.CommonDir = p.Root, p.Here.CommonDir
		change(record)
		return nil
	})
	p.Yolo, p.recordedAt = record.Yolo, record.CommonDir
	return Unwritable(retryHint(err))
}

// LockCheckouts keeps other commands from changing the pool, the list of worktrees or the main
// checkout. Take it after a task's lock, never before.
func (p *Project) LockCheckouts() (unlock func(), err error) {
	unlock, err = store.Lock(p.State("checkouts.lock"), poolWait)
	if errors.Is(err, store.ErrLocked) {
		err = hint.Add(errors.New("another vx command is changing this project's checkouts"), "run this again when it has finished")
	}
	return unlock, err
}

// State joins parts onto the project's state folder.
func (p *Project) State(parts ...string) string {
	return paths.State("projects", p.ID, filepath.Join(parts...))
}

func (p *Project) file() store.File[projectRecord] {
	return store.File[projectRecord]{Path: p.State("project.json"), Version: 1}
}

// RandomID returns 16 hexadecimal digits.
func RandomID() string { return fmt.Sprintf("%016x", rand.Uint64()) }

func readID(commonDir string) string {
	data, _ := os.ReadFile(filepath.Join(commonDir, idFile))
	if id := strings.TrimSpace(string(data)); store.CheckID(id) == nil {
		return id
	}
	return ""
}

func retryHint(err error) error {
	if damaged, ok := errors.AsType[*store.DamagedError](err); ok && damaged.KeptAs != "" {
		return hint.Add(err, "run the command again")
	}
	return err
}

// Unwritable says what a failure of the disk means, where the system names only a temporary file.
func Unwritable(err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); !ok {
		return err
	}
	return hint.Add(fmt.Errorf("vx can't write its records: %w", err), "free some space for %s, or make it writable, then run this again", paths.State())
}
