package readonly

const (
	composeOptions = "-f|--file= -p|--project-name= --profile= --env-file= --project-directory= --ansi= --progress="
	composeChanges = "up down start stop restart kill rm build pull push create cp pause unpause"
	kubeOptions    = "-n|--namespace= --context= --cluster= --user= -A|--all-namespaces --request-timeout= -o|--output= -l|--selector= -c|--container= " +
		"--as= --as-group= -v|--v= --insecure-skip-tls-verify"
	execOptions = "-i|--interactive -t|--tty -T|--no-TTY -u|--user= -w|--workdir="
	kubeWrites  = "--cache-dir= --profile= --profile-output= --log-file= --log-dir= --output-directory="
)

var containerPrograms = []rule{
	{
		names: "docker podman nerdctl", apart: true, style: exact, about: "--version -v --help", options: "-c|--context= -H|--host= -l|--log-level= -D|--debug",
		changes: "build rm rmi pull push tag start stop restart kill create cp commit save load export import login logout pause unpause rename update",
		sub: []rule{
			{names: "ps images inspect logs version info top stats port diff history search events help"},
			{
				names: "builder buildx", apart: true, changes: "build bake create rm prune stop use",
				sub: []rule{
					{names: "ls du version inspect", writes: "--bootstrap", lenient: true},
					{names: "history imagetools", does: Writes, sub: []rule{{names: "ls inspect logs"}}},
				},
			},
			{
				names: "container image volume network context system node service stack plugin manifest secret config", apart: true,
				sub:     []rule{{names: "ls list ps inspect logs top stats port diff history df info events show services"}},
				changes: "rm remove prune create build pull push tag start stop restart kill cp save load use connect disconnect",
			},
			{names: "compose", apart: true, style: exact, options: composeOptions, sub: composeSubcommands, changes: composeChanges},
			{names: "run", does: Unknown},
			{names: "exec", style: inOrder | exact, closed: true, options: execOptions, check: checkContainer},
		},
	},
	{names: "docker-compose", apart: true, style: exact, options: composeOptions, sub: composeSubcommands, changes: composeChanges},
	{
		// A kubeconfig can name a program that supplies the credentials.
		names: "kubectl oc", style: exact, options: kubeOptions, writes: kubeWrites, runs: "--kubeconfig= --kuberc=",
		changes: "edit patch replace scale label annotate set expose run cp drain cordon uncordon taint autoscale",
		sub: []rule{
			{names: "get describe logs top explain events version api-resources api-versions cluster-info diff wait help options"},
			{
				names: "config", sub: []rule{{names: "view current-context get-contexts get-clusters get-users"}},
				changes: "set unset use-context set-context set-cluster set-credentials delete-context rename-context",
			},
			{names: "kustomize", closed: true, outputs: "-o|--output="},
			{names: "apply create delete", check: checkKubeDryRun, closed: true, options: "--dry-run=? -f|--filename= -R|--recursive --image= --from-literal= --validate=?"},
			{names: "auth", sub: []rule{{names: "can-i whoami"}}},
			{names: "rollout", sub: []rule{{names: "status history"}}, changes: "restart undo pause resume"},
			{names: "plugin", sub: []rule{{names: "list"}}},
			{names: "exec", closed: true, options: "-i|--stdin -t|--tty -q|--quiet", check: checkContainer},
		},
	},
	{
		names: "helm", style: exact, options: "-n|--namespace= --kube-context=", runs: "--kubeconfig= --post-renderer=",
		writes: "--output-dir= --dependency-update --repository-cache=", changes: "install upgrade uninstall rollback create package pull push",
		sub: []rule{
			{names: "list ls status history get show search template lint version env"},
			{names: "repo dependency plugin", does: Writes, sub: []rule{{names: "list ls"}}},
		},
	},
	{
		names: "terraform tofu", style: goFlags, about: "--version -version -v --help -help", options: "-chdir=", changes: "init apply destroy import taint",
		sub: []rule{
			{names: "version output", closed: true, options: "-json -raw -no-color"},
			{names: "fmt", operands: never, unless: "-check", closed: true, options: "-diff -recursive -no-color", check: checkNoValues},
			{names: "state workspace", does: Writes, sub: []rule{{names: "list show"}}},
		},
	},
}

var composeSubcommands = []rule{
	{names: "ps ls logs images top port version events stats volumes"},
	{names: "exec", style: inOrder | exact, closed: true, options: execOptions, check: checkContainer},
	{names: "config", style: exact, outputs: "-o|--output=", writes: "--lock-image-digests", options: "--format="},
}

func checkKubeDryRun(c *call) finding {
	modes := c.Values("--dry-run")
	if len(modes) == 0 || !isOneOf(modes[len(modes)-1], "client server") {
		return writes("changes the cluster unless it is given --dry-run=client")
	}
	return finding{}
}
