package hook

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"marchas/internal/config"
	"marchas/internal/config/activation"
	"marchas/internal/gear"
	"marchas/internal/git/checkout"
)

// settings is the config as it applies in one folder. What a step does not need is read on demand.
type settings struct {
	user         config.User
	userProblems []config.Problem
	gears        gear.Set
	root         func() string // the checkout's top folder; outside git, the folder itself
	project      func() (config.Project, []config.Problem)
	gearsOff     func() string // why gears do not work here, or ""
}

func loadSettings(cwd string) settings {
	var s settings
	s.user, s.userProblems = config.LoadUser()
	s.gears = s.user.GearSet()
	root := sync.OnceValue(func() string { return rootOf(cwd) })
	s.root = root
	s.project = sync.OnceValues(func() (config.Project, []config.Problem) { return config.LoadProject(root()) })
	setting := s.user.Activation
	s.gearsOff = sync.OnceValue(func() string { return activation.Obstacle(setting, cwd) })
	return s
}

func rootOf(dir string) string {
	checkout, _ := checkout.Find(dir)
	return cmp.Or(checkout.Root, dir)
}

// withPosture is the gear with the posture that the project, or else the user, gives it.
func (s settings) withPosture(g gear.Gear) (gear.Gear, []config.Problem) {
	project, _ := s.project()
	projects, projectProblems := project.PostureOf(g.Name, s.root())
	users, userProblems := s.user.PostureOf(g.Name)
	g.Posture = cmp.Or(projects, users, g.Posture)
	return g, slices.Concat(userProblems, projectProblems)
}

// gear is the gear that applies: medium where gears are off.
func (c *call) gear() gear.Gear {
	s := c.settings()
	g := s.gears.Get(c.rec.Name())
	if (g.Name != gear.Medium || g.Min != "" || g.Max != "") && s.gearsOff() != "" {
		return gear.BuiltIn().Get(gear.Medium)
	}
	return g
}

// ConfigProblems lists what is wrong in the config files that apply in a folder.
func ConfigProblems(cwd string) []config.Problem { return loadSettings(cwd).problems() }

func (s settings) problems() []config.Problem {
	_, projectProblems := s.project()
	problems := slices.Concat(s.userProblems, projectProblems)
	for _, g := range s.gears {
		_, postureProblems := s.withPosture(g)
		problems = append(problems, postureProblems...)
	}
	return problems
}

// reportConfig tells the person, once, what is wrong in the config files.
func (c *call) reportConfig() {
	s := c.settings()
	var lines []string
	for _, problem := range s.problems() {
		lines = append(lines, problem.String())
	}
	c.notifyOnce(strings.Join(lines, "\n"))
	if _, ok := s.gears.Find(c.rec.Name()); !ok {
		c.notifyOnce("The config no longer has the gear " + c.rec.Name() + ", so this session runs in medium.")
	}
}
