package autocmd

import (
	"marchas/internal/auto/runner"
	"marchas/internal/vx/task"
)

// taskIn tells a run which task of vx a checkout is the camp of.
func taskIn(root string) runner.CampTask {
	project, err := task.Find(root)
	if err != nil {
		return runner.CampTask{}
	}
	current := project.Current()
	if current == nil {
		return runner.CampTask{}
	}
	return runner.CampTask{Name: current.ID, Since: current.CreatedAt}
}
