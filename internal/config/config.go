// Package config reads the user's config.toml and a repository's .marchas.toml.
//
// Loading never fails. What is wrong in a file becomes a [Problem], and the rest of it applies.
// Code that enforces a restriction must ask [Lost] whether the file may have held more than was read.
// A repository's file is untrusted: [Project] has no field that could loosen a policy.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"marchas/internal/host/effort"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

// ProjectFile is the name of a repository's file, at its root.
const ProjectFile = ".marchas.toml"

// sizeLimit bounds a config file and a posture file.
const sizeLimit = 256 << 10

// User is the user's own settings.
type User struct {
	DefaultGear  string           `toml:"default_gear"`
	DefaultAgent string           `toml:"default_agent"`
	Activation   string           `toml:"activation" oneof:"auto always contract"`
	Band         bool             `toml:"band"`
	Gears        map[string]Gear  `toml:"gears"`
	Agents       map[string]Agent `toml:"agents"`
	ReadOnly     ReadOnly         `toml:"readonly"`
	Budget       Budget           `toml:"budget"`
	VX

	// DefaultAgentLost is the fault, if any, that may have cost the file its default_agent.
	DefaultAgentLost *Problem
}

// Gear changes a built-in gear or adds one.
type Gear struct {
	MinEffort effort.Level `toml:"min_effort" oneof:"off minimal low medium high xhigh max"`
	MaxEffort effort.Level `toml:"max_effort" oneof:"off minimal low medium high xhigh max"`
	Model     string       `toml:"model"`
	Color     string       `toml:"color"`
	Shortcut  string       `toml:"shortcut"`
	Posture

	SubagentMaxEffort effort.Level `toml:"subagent_max_effort" oneof:"off minimal low medium high xhigh max"`
	SubagentModel     string       `toml:"subagent_model"`
}

// Posture is what a gear tells the model, in place or in a file.
type Posture struct {
	Text string `toml:"posture"`
	File string `toml:"posture_file"`
}

// Project is a repository's settings.
type Project struct {
	Gears    map[string]Posture `toml:"gears"`
	ReadOnly Tightening         `toml:"readonly"`
	Verify   Verify             `toml:"verify"`
}

// Problem is one fault in a file, with its fix.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"` // 0 if it concerns the whole file
	Message string `json:"message"`

	lost Section // what the fault may have cost
}

// String gives "FILE:LINE: MESSAGE", safe for a terminal.
func (p Problem) String() string {
	if p.Line == 0 {
		return text.Line(p.File + ": " + p.Message)
	}
	return text.Line(fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message))
}

// UserPath is the place of the user's file.
func UserPath() string { return paths.Config("config.toml") }

// LoadUser reads the user's settings. Without a file they are the defaults.
func LoadUser() (User, []Problem) {
	source, unread := read(UserPath())
	user, problems := parseUser(source)
	if unread != nil {
		user.ReadOnly.Lost = &unread[0]
	}
	return user, append(unread, problems...)
}

func parseUser(source string) (User, []Problem) {
	user := User{Activation: "auto", Band: true, ReadOnly: ReadOnly{Sandbox: "auto"}}
	if source == "" {
		return user, nil
	}
	d := decoder{file: UserPath(), source: source}
	d.decode(&user)
	d.checkGears(&user)
	d.checkAgents(&user)
	d.checkBudget(&user)
	user.ReadOnly.Deny = d.denyList(user.ReadOnly.Deny)
	user.ReadOnly.Lost = Lost(d.sortedProblems(), ReadOnlySection)
	if user.DefaultAgent == "" {
		user.DefaultAgentLost = Lost(d.problems, DefaultAgentSection)
	}
	return user, d.problems
}

// LoadProject reads the file at a repository's root, if there is one.
func LoadProject(root string) (Project, []Problem) {
	path := filepath.Join(root, ProjectFile)
	source, problems := read(path)
	if source == "" {
		return Project{}, problems
	}
	return ParseProject(path, []byte(source))
}

// ParseProject reads a repository's file from elsewhere than the disk, such as a commit.
// Problems carry name as their file.
func ParseProject(name string, data []byte) (Project, []Problem) {
	var project Project
	if len(data) > sizeLimit {
		return project, []Problem{{File: name, Message: fmt.Sprintf("the file is too large: the limit is %d KiB", sizeLimit>>10), lost: wholeFile}}
	}
	d := decoder{file: name, source: text.Decode(data), untrusted: true}
	d.decode(&project)
	project.ReadOnly.Deny = d.denyList(project.ReadOnly.Deny)
	return project, d.sortedProblems()
}

func read(path string) (string, []Problem) {
	source, err := text.ReadFile(path, sizeLimit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return "", []Problem{{File: path, Message: "not read: " + err.Error(), lost: wholeFile}}
	}
	return source, nil
}
