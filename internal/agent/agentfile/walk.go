package agentfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/sys/text"
)

// maxEntries ends the walk of a link that leads to a large tree with few agents in it.
const maxEntries = 10 * MaxFiles

// loader gathers files, lowest precedence first.
type loader struct {
	Catalog
	files         []*file
	queue         []string        // files found and not yet read
	walked        map[string]bool // folders, by their real paths
	read, entries int
	full          bool
}

func (l *loader) addFolder(dir string, source agent.Source) {
	if !exists(dir) {
		return
	}
	l.walk(dir)
	for _, f := range l.readQueue(source) {
		l.add(f)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

func (l *loader) walk(dir string) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		l.Errors = append(l.Errors, unreadable(dir, err))
		return
	}
	if resolved, _ = filepath.Abs(resolved); l.walked[resolved] || l.full {
		return
	}
	if l.walked == nil {
		l.walked = map[string]bool{}
	}
	l.walked[resolved] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.Errors = append(l.Errors, unreadable(dir, err))
	}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		if l.entries++; l.entries > maxEntries {
			l.stop(path, fmt.Sprintf("the agent folders hold more than %d entries", maxEntries))
		}
		switch {
		case l.full:
			return
		case name[0] == '.' || name == "node_modules":
		case isFolder(path, entry):
			l.walk(path)
		case isAgentFile(name):
			l.enqueue(path)
		}
	}
}

func isFolder(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isAgentFile leaves out a folder's own README and the chains of pi-subagents.
func isAgentFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".md") && name != "readme.md" && !strings.HasSuffix(name, ".chain.md")
}

func (l *loader) enqueue(path string) {
	if l.read++; l.read > MaxFiles {
		l.stop(path, fmt.Sprintf("there are more than %d agent files", MaxFiles))
		return
	}
	l.queue = append(l.queue, path)
}

// readQueue reads the files that a walk found, on several processors if they are many.
func (l *loader) readQueue(source agent.Source) []*file {
	const filesPerWorker = 64
	files := make([]*file, len(l.queue))
	workers := min(runtime.GOMAXPROCS(0), 1+len(files)/filesPerWorker)
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(files); i = int(next.Add(1)) - 1 {
			files[i] = readFile(l.queue[i], source)
		}
	}
	var group sync.WaitGroup
	for range workers - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	l.queue = nil
	return files
}

func readFile(path string, source agent.Source) (f *file) {
	defer func() {
		if cause := recover(); cause != nil { // nothing else can catch it on a worker
			f = &file{broken: &config.Problem{File: path, Message: fmt.Sprintf("internal fault: %v", cause)}}
		}
	}()
	content, err := text.ReadFile(path, MaxFileSize)
	if err != nil {
		return &file{broken: new(unreadable(path, err))}
	}
	return parse(path, source, content)
}

func (l *loader) add(f *file) {
	f.rank = len(l.files) + len(l.brokenFiles)
	switch {
	case f.disabled:
	case f.broken != nil && f.plugin != "": // the person can't mend it, so it is not told in every session
		l.Warnings, l.brokenFiles = append(l.Warnings, *f.broken), append(l.brokenFiles, f)
	case f.broken != nil:
		l.Errors, l.brokenFiles = append(l.Errors, *f.broken), append(l.brokenFiles, f)
	default:
		l.files = append(l.files, f)
	}
}

func (l *loader) stop(path, why string) {
	if !l.full {
		l.Errors = append(l.Errors, config.Problem{File: path, Message: why + ", so this one and the rest were not read; move some away"})
	}
	l.full = true
}

func unreadable(path string, err error) config.Problem {
	message := strings.TrimPrefix(err.Error(), path+" ")
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		message = "cannot be read: " + pathErr.Err.Error()
	}
	if errors.Is(err, text.ErrTooLarge) {
		message = fmt.Sprintf("is too large: the limit is %d MiB; shorten the prompt", MaxFileSize>>20)
	}
	return config.Problem{File: path, Message: message}
}
