package readonly

import "marchas/internal/shell/program"

const jjOptions = "-R|--repository= --ignore-working-copy --at-operation|--at-op= --color= --quiet --no-pager -r|--revisions= -T|--template= -n|--limit="

// vcsPrograms are the kin of git and gh.
var vcsPrograms = []rule{
	{
		names: "glab", style: exact, options: "-R|--repo= -h|--help", lenient: true, about: "--version -v --help",
		sub: []rule{
			{
				names:   "mr issue incident repo project release label milestone variable schedule snippet iteration ssh-key deploy-key alias",
				sub:     []rule{{names: "view show list ls diff approvers issues search contributors get", runs: ghBrowser}},
				changes: "create new update merge accept close reopen note comment approve revoke rebase checkout delete clone fork set upload download run",
			},
			{names: "ci pipeline", sub: []rule{{names: "list status get trace lint", runs: ghBrowser}}, changes: "run retry cancel delete trigger artifact"},
			{names: "auth", sub: []rule{{names: "status"}}, changes: "login logout"},
			{names: "config", sub: []rule{{names: "get"}}, changes: "set"},
			{names: "version help"},
			{names: "api", closed: true, check: checkGhAPI, options: program.GitHubAPIOptions},
		},
	},
	// Every command of jj first records the working copy in its own store, as git status refreshes the index.
	{
		names: "jj", style: exact, about: "--version -V --help -h", options: jjOptions, runs: "--config= --config-file= --config-toml= --tool=",
		changes: "new commit ci describe desc edit abandon squash split rebase restore undo redo revert duplicate absorb fix next prev",
		sub: []rule{
			{names: "log show diff interdiff status st evolog obslog root version help"},
			{names: "file", does: Unknown, sub: []rule{{names: "list show annotate search"}}, changes: "track untrack chmod"},
			{names: "bookmark b tag sparse", does: Writes, sub: []rule{{names: "list l"}}},
			{names: "operation op", does: Writes, sub: []rule{{names: "log show diff"}}},
			{names: "workspace", does: Writes, sub: []rule{{names: "list root"}}},
			{names: "config", does: Writes, sub: []rule{{names: "list l get g"}}},
			{names: "git", does: Writes, sub: []rule{{names: "root"}, {names: "remote", does: Writes, sub: []rule{{names: "list"}}}}},
		},
	},
	{names: "hg svn", does: Unknown},
	{names: "wt", does: Unknown, sub: []rule{{names: "list", operands: none, closed: true, options: "--full --branches --remotes --format="}}},
	{names: "gt", does: Unknown, about: "--version --help ls ll", sub: []rule{{names: "log info"}}},
	{
		names: "jules", does: Unknown, about: "--help version",
		sub: []rule{{names: "remote", does: Unknown, sub: []rule{{names: "list"}, {names: "pull", closed: true, writes: "--apply", options: "--session="}}}},
	},
}
