package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/auto/originals"
	"marchas/internal/git"
	"marchas/internal/guard/unattended"
	"marchas/internal/sys/hint"
)

const (
	// mostGuarded bounds each of the lists that the hook reads for a tool call.
	mostGuarded = 5000
	// An ignored folder of more files is guarded as a whole. One of a build's output then gets no copies.
	smallFolder = 200
	// mostWalked bounds the files of one folder that are looked at.
	mostWalked = 5000
)

// overlookedEdits returns the tracked files whose edits git has been told to overlook. It refuses any other edit.
func overlookedEdits(ctx context.Context, client git.Client) ([]string, error) {
	shown, overlooked, err := client.Edits(ctx)
	if err != nil || len(shown) == 0 {
		return overlooked, err
	}
	which := shown[0]
	if len(shown) > 1 {
		which += fmt.Sprintf(" and %d more", len(shown)-1)
	}
	return nil, hint.Add(fmt.Errorf("tracked files have uncommitted changes: %s", which), "commit or stash them first")
}

// takeStock lists and copies the person's files as the work begins. The model could not write
// until now, so whatever changed while the opening question was out is the person's.
func (t *tree) takeStock(ctx context.Context, terms *auto.Run) error {
	overlooked, err := overlookedEdits(ctx, t.git)
	if err != nil {
		return fmt.Errorf("the run can't start, since %w. Tell the person, who must commit or stash them", err)
	}
	untracked, ignored, err := t.git.UntrackedAndIgnored(ctx)
	if err != nil {
		return err
	}
	untracked = slices.DeleteFunc(untracked, func(name string) bool { return t.run.Byproducts[name] != "" }) // the verifier's
	inSubmodules, err := straysInSubmodules(ctx, t.git)
	if err != nil {
		return err
	}
	converted, err := t.git.Converted(ctx)
	if err != nil {
		return err
	}

	s := stock{root: t.run.Root, guarded: unattended.PreExisting{Overlooked: overlooked}}
	s.add(originals.Overlooked, overlooked...)
	for _, name := range untracked {
		s.addUntracked(name)
	}
	for _, name := range slices.Concat(ignored, inSubmodules) {
		if !slices.Contains(t.caches, name) {
			s.addIgnored(name)
		}
	}
	s.add(originals.Converted, slices.DeleteFunc(converted, func(name string) bool { return slices.Contains(overlooked, name) })...)
	if _, err := originals.Take(t.run.ID, t.run.Root, s.files); err != nil {
		return fmt.Errorf("the run can't start, since %w. Tell the person", err)
	}

	s.guarded.Untracked, s.guarded.Ignored = shallowest(s.guarded.Untracked, mostGuarded), shallowest(s.guarded.Ignored, mostGuarded)
	terms.Untracked = shallowest(s.guarded.Untracked, 100)
	return errors.Join(ledger.SetGuarded(t.Session, s.guarded), ledger.SetPreExisting(t.Session, slices.Concat(untracked, ignored, overlooked)))
}

// straysInSubmodules lists the untracked and ignored files of the submodules, at any depth.
func straysInSubmodules(ctx context.Context, client git.Client) ([]string, error) {
	submodules, err := client.Submodules(ctx)
	if err != nil {
		return nil, err
	}
	var strays []string
	for _, submodule := range submodules {
		inside := git.Client{Dir: filepath.Join(client.Dir, submodule)}
		own, err := inside.UntrackedOrIgnored(ctx)
		if err != nil {
			return nil, err
		}
		deeper, err := straysInSubmodules(ctx, inside)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Concat(own, deeper) {
			strays = append(strays, submodule+"/"+name)
		}
	}
	return strays, nil
}

// stock sorts the person's files into those to copy and those to guard.
type stock struct {
	root    string
	files   []originals.File
	guarded unattended.PreExisting
}

func (s *stock) add(kind originals.Kind, names ...string) {
	for _, name := range names {
		s.files = append(s.files, originals.File{Path: name, Kind: kind})
	}
}

func (s *stock) addUntracked(name string) {
	folder, isRepository := strings.CutSuffix(name, "/")
	s.guarded.Untracked = append(s.guarded.Untracked, folder)
	if isRepository {
		s.add(originals.Ignored, s.filesIn(folder, mostWalked)...) // no ref of this repository can hold them
	} else {
		s.add(originals.Untracked, name)
	}
}

func (s *stock) addIgnored(name string) {
	names := []string{name}
	if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
		if unattended.IsBuildOutput(name) {
			if names = s.filesIn(folder, smallFolder+1); len(names) <= smallFolder {
				s.add(originals.Output, names...)
			}
			return
		}
		if names = s.filesIn(folder, mostWalked); len(names) > smallFolder {
			s.add(originals.Ignored, names...)
			s.guarded.Ignored = append(s.guarded.Ignored, folder)
			return
		}
	}
	for _, name := range names {
		if unattended.IsBuildOutput(name) || s.isProgram(name) {
			s.add(originals.Output, name)
		} else {
			s.add(originals.Ignored, name)
			s.guarded.Ignored = append(s.guarded.Ignored, name)
		}
	}
}

// isProgram reports whether a file looks like what a compiler leaves: executable, and without an extension.
func (s *stock) isProgram(name string) bool {
	info, err := os.Lstat(filepath.Join(s.root, name))
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 && path.Ext(name) == ""
}

// filesIn lists up to limit files below a folder, without git's own and without what a tool installs or caches.
func (s *stock) filesIn(folder string, limit int) (names []string) {
	top := filepath.Join(s.root, folder)
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error { // the error is the callback's own
		switch {
		case len(names) == limit:
			return fs.SkipAll
		case err != nil:
		case !entry.IsDir():
			names = append(names, folder+filepath.ToSlash(file[len(top):]))
		case entry.Name() == ".git" || isToolFolder(file):
			return fs.SkipDir
		}
		return nil
	})
	return names
}

// shallowest returns up to limit paths, preferring those nearest the root, where a person keeps what is theirs.
func shallowest(names []string, limit int) []string {
	names = slices.Clone(names)
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return names[:min(len(names), limit)]
}
