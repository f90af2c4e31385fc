// Command notices writes, to the file named, the licence notices of Go and of every library that
// a released binary links. It fails for a library that has none, so that no archive goes out without one.
package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The platforms of .goreleaser.yaml. Each links its own set of libraries.
var (
	systems       = []string{"linux", "darwin"}
	architectures = []string{"amd64", "arm64"}
)

var noticeName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)([-._].*)?$`)

// A library is a module, or Go itself.
type library struct {
	root string
	// folders are those that may hold a notice: of each linked package, and every one above it up to root.
	folders map[string]bool
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "notices: error:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: notices FILE")
	}
	libraries, err := linked()
	if err != nil {
		return err
	}
	var all strings.Builder
	all.WriteString("The programs marchas-hook, hwip-auto and vx contain the following software, under these terms.\n")
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		notices, err := libraries[name].notices(name)
		if err != nil {
			return err
		}
		all.WriteString(notices)
	}
	if err := os.MkdirAll(filepath.Dir(args[0]), 0o755); err != nil {
		return err
	}
	return os.WriteFile(args[0], []byte(all.String()), 0o644)
}

// linked returns the libraries by their name and version.
func linked() (map[string]library, error) {
	out, err := goCommand(nil, "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	version, root, _ := strings.Cut(strings.TrimSpace(out), "\n")
	if filepath.Base(root) == "libexec" { // Homebrew keeps the licence one folder up
		root = filepath.Dir(root)
	}
	libraries := map[string]library{"Go " + version: {root, map[string]bool{root: true}}}

	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	for _, system := range systems {
		for _, architecture := range architectures {
			out, err := goCommand([]string{"GOOS=" + system, "GOARCH=" + architecture, "CGO_ENABLED=0"}, "list", "-deps", "-f", format, "./cmd/...")
			if err != nil {
				return nil, err
			}
			for line := range strings.Lines(out) {
				fields := strings.Split(strings.TrimSpace(line), "\t")
				name, root, folder := fields[0], fields[1], fields[2]
				if _, known := libraries[name]; !known {
					libraries[name] = library{root, map[string]bool{}}
				}
				for ; len(folder) >= len(root); folder = filepath.Dir(folder) {
					libraries[name].folders[folder] = true
				}
			}
		}
	}
	return libraries, nil
}

// notices returns the text of each of the library's notices, under a heading.
func (l library) notices(name string) (string, error) {
	var notices strings.Builder
	rule := strings.Repeat("=", 80)
	for _, folder := range slices.Sorted(maps.Keys(l.folders)) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			content, err := os.ReadFile(path)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&notices, "\n%s\n%s: %s\n%[1]s\n\n%[4]s\n", rule, name, path[len(l.root)+1:], strings.TrimRight(string(content), "\r\n"))
		}
	}
	if notices.Len() == 0 {
		return "", fmt.Errorf("%s has no licence file in %s", name, l.root)
	}
	return notices.String(), nil
}

func goCommand(env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	return string(out), err
}
