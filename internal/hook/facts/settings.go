package facts

import (
	"cmp"
	"slices"
	"sync"

	"marchas/internal/config"
	"marchas/internal/config/activation"
	"marchas/internal/gear"
)

// Settings is the config as it applies in one folder. What a step does not need is read on demand.
type Settings struct {
	User  config.User
	Gears gear.Set
	// GearsOff says why gears do not work here, or is "".
	GearsOff func() string
	// Posture is the one that the project, or else the user, gives a gear.
	Posture func(gear.Gear) string
	// Problems lists what is wrong in the config files.
	Problems func() []config.Problem
}

func loadSettings(cwd string, root func() string) Settings {
	user, userProblems := config.LoadUser()
	gears := user.GearSet()
	loadProject := sync.OnceValues(func() (config.Project, []config.Problem) { return config.LoadProject(root()) })

	postureOf := func(g gear.Gear) (string, []config.Problem) {
		project, _ := loadProject()
		projects, inProject := project.PostureOf(g.Name, root())
		users, inUser := user.PostureOf(g.Name)
		return cmp.Or(projects, users, g.Posture), slices.Concat(inUser, inProject)
	}
	return Settings{
		User:     user,
		Gears:    gears,
		GearsOff: sync.OnceValue(func() string { return activation.Obstacle(user.Activation, cwd) }),
		Posture: func(g gear.Gear) string {
			posture, _ := postureOf(g)
			return posture
		},
		Problems: func() []config.Problem {
			_, projectProblems := loadProject()
			problems := slices.Concat(userProblems, projectProblems)
			for _, g := range gears {
				_, inPosture := postureOf(g)
				problems = append(problems, inPosture...)
			}
			return problems
		},
	}
}
