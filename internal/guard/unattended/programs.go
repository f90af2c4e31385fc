package unattended

import (
	"slices"
	"strings"

	"marchas/internal/guard/readonly"
	"marchas/internal/shell"
)

// action is a row of what some programs' subcommands do. Its phrases are
// separated by commas. A phrase lists the first operands, of which each may be
// a pattern or a|b, and "..." skips the groups before a verb. An option in a
// phrase must be given too, anywhere. A final "$" says that no operand follows.
type action struct {
	names  string
	values string // its options that take a value
	risky  string // these phrases need a grant; "any" is every use
	safe   string // or else, all but these phrases do
	unless string // a phrase that makes it harmless
	bare   bool   // with safe: it acts even with no operand
	why    string
}

const (
	publishes     = "publishes a package or an image"
	deploys       = "deploys, or changes a live service"
	deletesData   = "deletes data"
	dropsSchema   = "drops or empties a database"
	installs      = "installs or configures outside the working tree"
	changesHub    = "changes something on the code host, such as a pull request"
	reachesOut    = "acts on another machine"
	sendsData     = "sends data to another machine"
	changesSystem = "changes the machine itself"

	cloudReads = "... list|ls|describe|show|get|get-*|list-*|describe-*|read|logs|log|tail|status|info|view|inspect|version|help|whoami|" +
		"exists|query|search|search-*"
)

var actions = [...]action{
	{names: "npm pnpm yarn bun", why: publishes, risky: "publish|unpublish|deprecate|login|adduser, npm publish, " +
		"dist-tag|owner|access|tag|team|token add|rm|remove|set|grant|revoke|create|destroy, workspace * publish, workspaces foreach publish"},
	{names: "npm pnpm", why: "commits and tags a release", risky: "version *", unless: "--no-git-tag-version"},
	{names: "cargo", why: publishes, risky: "publish|yank|owner|login|release"},
	{names: "gem", why: publishes, risky: "push|yank|owner"},
	{names: "twine poetry uv hatch flit pdm rye maturin deno jsr vsce ovsx lerna changeset changesets dart flutter cabal stack conan anaconda nx expo",
		why: publishes, risky: "publish|upload|unpublish|release, pub publish"},
	{names: "python", why: publishes, risky: "setup.py ... upload|register"},
	{names: "dotnet nuget mix pod", why: publishes, risky: "push, nuget push|delete, hex.publish, trunk push"},
	{names: "goreleaser", why: publishes, safe: "build|check|init|healthcheck, --snapshot", bare: true},
	{names: "semantic-release release-it np gh-pages", why: publishes, risky: "any"},
	{names: "docker podman buildah nerdctl docker-compose skopeo crane oras ko", why: publishes,
		risky: "push|login|copy, image|manifest|compose push, --push"},
	{names: "docker podman nerdctl docker-compose", why: deletesData, values: "--file= -p|--project-name= --context= -H=",
		risky: "* prune, volume|machine rm|remove, system reset, down|rm -v|--volumes, compose|container down|rm -v|--volumes, compose * down|rm -v|--volumes"},
	{names: "docker podman nerdctl", why: forces, risky: "rm|rmi -f|--force, container|image rm -f|--force"},
	{names: "docker podman nerdctl", why: killsByName, risky: "kill|stop|rm $(*ps*|`*ps*, container kill|stop|rm $(*ps*|`*ps*"},
	{names: "docker", why: deploys, risky: "stack deploy|rm, service create|update|rm|scale"},
	{names: "cargo rebar3 luarocks opam choco snapcraft buf dvc huggingface-cli hf cachix vcpkg nimble swift wasm-pack", why: publishes,
		risky: "publish|push|upload|upload-*, hex|workspaces|ws|package-registry publish"},
	{names: "cpan-upload standard-version commit-and-tag-version", why: publishes, risky: "any"},
	{names: "lerna cz bumpversion bump2version bump-my-version", why: "commits and tags a release", risky: "version|bump|major|minor|patch",
		unless: "--no-git-tag-version|--no-commit|--files-only"},
	{names: "fastlane", why: publishes, risky: "... beta|pilot|deliver|supply|testflight|appstore"},
	{names: "nix", why: publishes, risky: "copy --to"},

	{names: "jj hg sl svn gt fossil", why: pushes, risky: "push|submit|commit|ci, git push, stack submit"},
	{names: "git-filter-repo bfg", why: rewrites, risky: "any"},
	{names: "gh glab hub tea", why: changesHub, values: "-R|--repo= --hostname=",
		safe: "* list|ls|*-list|view|status|diff|checks|watch|download|check|get|verify|trace|comments|reviews|files, " +
			"repo|gist clone, search|status|help|version|completion"},

	{names: "kubectl oc k", why: deploys, values: "-n|--namespace= --context= --kubeconfig= --cluster= --user= -s|--server= --as=",
		safe: "get|describe|logs|top|explain|diff|events|version|api-*|cluster-info|kustomize|wait|help|completion|port-forward, " +
			"config view|get-*|current-context, auth can-i|whoami, rollout status|history"},
	{names: "helm helmfile", why: deploys, risky: "install|upgrade|uninstall|delete|del|rollback|push|apply|sync|destroy"},
	{names: "terraform tofu terragrunt", why: deploys,
		risky: "apply|destroy|import|taint|untaint|force-unlock|refresh, state rm|mv|push|replace-provider, workspace delete, run-all|run apply|destroy"},
	{names: "pulumi", why: deploys, risky: "up|update|destroy|import|refresh|cancel, stack|state rm|delete"},
	{names: "cdk cdktf sam serverless sls sst amplify copilot eb skaffold tilt kamal cap mina dep nomad argocd flux eas mkdocs packer vagrant",
		why: deploys, risky: "deploy|destroy|delete|remove|rollback|publish|push|sync|bootstrap|terminate|submit|gh-deploy|reconcile, " +
			"* deploy|deploy:*|sync|delete|rollback, job run|stop"},
	{names: "ansible-playbook", why: deploys, safe: "--check|-C|--syntax-check|--list-tasks|--list-hosts"},
	{names: "ansible salt fab surge", why: deploys, risky: "any"},
	{names: "vercel vc now", why: deploys, safe: cloudReads + ", dev|build|pull, env pull", bare: true},
	{names: "netlify netlify-cli ntl wrangler firebase firebase-tools supabase", why: deploys,
		safe: cloudReads + ", dev|build|serve|init|types|start|stop|test|gen|emulators:*|*:list|*:get|*:log, pages dev, functions serve|new, " +
			"migration new, db diff|lint, --local"},
	{names: "aws", why: deploys, values: "--profile= --region= --output= --endpoint-url= --query=",
		safe: "help, * help|ls|list|get|get-*|list-*|describe-*|head-*|scan|query|tail|filter-*|lookup-*|search*|validate-*|wait, s3 cp|sync s3://* .*|/tmp/*|-"},
	{names: "gcloud az doctl render eksctl linode-cli hcloud stripe vault", why: deploys,
		values: "--project= --account= -a|--app= --subscription=", safe: cloudReads + ", *:info|*:list|*:get"},
	{names: "fly flyctl heroku railway", why: deploys, values: "-a|--app=", safe: cloudReads + ", *:info|*:list|*:get, " +
		"ps|releases|apps|config|addons|domains|variables $"},
	{names: "ollama", why: deletesData, risky: "rm"},
	{names: "deployctl convex shopify sf sfdx hardhat truffle anchor hugo mike sentry-cli azd oci scw ibmcloud cf kind k3d minikube kops istioctl " +
		"linkerd velero pm2 mc azcopy restic borg kopia turso pscale neonctl influx etcdctl consul rabbitmqctl celery wp databricks", why: deploys,
		values: "-A|--app= -r|--repo=", risky: "... deploy|publish|push|upload|destroy|terminate|delete|delete_*|del|rm|rb|remove|drop|reset|purge|purge_*|prune|forget"},
	{names: "azd istioctl nixos-rebuild darwin-rebuild home-manager eas sentry-cli cast forge dbt", why: deploys,
		risky: "up|down|provision|switch|boot|uninstall|send, releases new|finalize, --broadcast|--full-refresh"},
	{names: "istioctl eas", why: deploys, risky: "install|update|upgrade"},
	{names: "kafka-topics kafka-topics.sh gpg", why: deletesData, risky: "--delete|--delete-key|--delete-keys|--delete-secret-key|--delete-secret-keys"},
	{names: "gsutil s3cmd rclone bq", why: deploys, safe: "ls|lsd|lsl|cat|du|stat|show|head|size|check|version|help"},

	{names: "dropdb dropuser", why: dropsSchema, risky: "any"},
	{names: "mysqladmin", why: dropsSchema, risky: "... drop"},
	{names: "pg_restore mongorestore", why: dropsSchema, risky: "--clean|-c|--drop"},
	{names: "prisma", why: dropsSchema, risky: "migrate reset|deploy, db push"},
	{names: "supabase", why: dropsSchema, risky: "db reset|push, migration down, stop --no-backup"},
	{names: "drizzle-kit", why: dropsSchema, risky: "push|push:*"},
	{names: "atlas", why: dropsSchema, risky: "schema apply"},
	{names: "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm", why: dropsSchema, risky: "schema:sync|*:fresh|*:drop|*:down|*:revert"},
	{names: "console", why: dropsSchema, risky: "*:fixtures:load, *:schema:update --force"},
	{names: "manage.py django-admin", why: dropsSchema, risky: "flush|reset_db|reset_schema, migrate * zero"},
	{names: "alembic aerich flask flyway liquibase dbmate goose migrate sqlx diesel knex sequelize sequelize-cli typeorm drizzle-kit atlas artisan ace console",
		why: dropsSchema, risky: "... downgrade|undo|drop|drop-all|dropAll|down|reset|clean|*:drop|*:wipe|*:fresh|*:reset|*:refresh|*:rollback|*:undo|*:undo:all|*:truncate"},
	{names: "mix", why: dropsSchema, risky: "... ecto.drop|ecto.reset|ecto.rollback"},
	{names: "dotnet", why: dropsSchema, risky: "ef database drop"},
	{names: "shred wipe srm wipefs blkdiscard mkfs mkfs.* mkswap fdisk sfdisk parted lvremove", why: deletesData, risky: "any"},
	{names: "zfs zpool btrfs diskutil", why: deletesData, risky: "destroy|erase*, subvolume delete"},

	{names: "ssh scp sftp ftp lftp mosh telnet", why: reachesOut, safe: "-V|-G"},
	{names: "mail mailx sendmail mutt msmtp swaks ntfy ngrok cloudflared", why: sendsData, safe: "serve|version|help", bare: true},
	{names: "claude pi opencode codex gemini jules aider cursor-agent", why: "starts an agent whose calls the run cannot check",
		safe: "-v, plugin validate|test|list, mcp|config list|get, version|help", bare: true},

	{names: "npm pnpm bun", why: installs, risky: "install|i|add|uninstall|remove|rm|update -g|--global, link, config set|delete"},
	{names: "yarn", why: installs, risky: "global add|remove|upgrade, link"},
	{names: "pip", why: installs, risky: "install --user|--break-system-packages, config set"},
	{names: "uv", why: installs, risky: "tool install|uninstall|upgrade, pip install --system, self update"},
	{names: "go", why: installs, risky: "install *@*, env -w|-u, clean -modcache"},
	{names: "cargo gem pipx rustup", why: installs, risky: "install|uninstall|default, self *"},
	{names: "rustup", why: installs, risky: "update, toolchain uninstall|remove"},
	{names: "nvm fnm volta pyenv rbenv asdf mise sdk conda mamba micromamba", why: installs, risky: "uninstall|global, env remove, use -g|--global"},
	{names: "brew", why: changesSystem, risky: "services start|stop|restart|kill"},
	{names: "pm2", why: killsByName, risky: "kill, stop|restart|reload all"},
	{names: "screen", why: killsByName, values: "-S=", risky: "quit -X", unless: "-S"},
	{names: "apt apt-get aptitude dnf yum zypper apk brew port snap flatpak", why: installs,
		risky: "install|reinstall|add|remove|uninstall|purge|del|autoremove|upgrade|dist-upgrade|full-upgrade"},
	{names: "pacman dpkg rpm", why: installs, risky: "-S|-R|-U|-P|--install|--remove|--purge|--erase, *.deb|*.rpm -i"},
	{names: "tmux", why: killsByName, values: "-L= -S= -f=", risky: "kill-server, kill-session -a", unless: "-L|-S"},
	{names: "systemctl launchctl service", why: changesSystem, safe: "status|show|cat|list|list-*|is-*|print, * status"},
	{names: "defaults gsettings", why: changesSystem, risky: "write|delete|set|reset"},
	{names: "crontab", why: changesSystem, safe: "-l", bare: true},
	{names: "shutdown reboot poweroff halt useradd userdel usermod passwd chsh iptables ufw umount at", why: changesSystem, risky: "any"},
}

// program applies the table.
func (j *judge) program(name string, argv []shell.Word) {
	if strings.HasPrefix(name, "mkfs.") {
		name = "mkfs"
	}
	for i := range actions {
		row := &actions[i]
		if !shell.Among(name, row.names) || asksForHelp(argv) || isDryRun(argv) {
			continue
		}
		staysInside := j.inContainer && (row.why == installs || row.why == changesSystem)
		if !staysInside && row.applies(name, argv) && !onlyReads(name, argv) {
			j.grant(row.why)
		}
	}
}

// onlyReads asks the read-only guard, which knows the reading forms of many programs in detail.
func onlyReads(name string, argv []shell.Word) bool {
	return readonly.OnlyReads(append([]shell.Word{shell.Lit(name)}, argv...))
}

func (row *action) applies(name string, argv []shell.Word) bool {
	args := shell.Grammar{Options: row.values, Exact: true, SingleDash: name == "go"}.Parse(argv)
	operands := texts(args.Operands)
	switch {
	case row.unless != "" && says(row.unless, operands, args):
		return false
	case row.risky == "any":
		return true
	case row.risky != "":
		return slices.ContainsFunc(verbPositions(argv, args), func(at int) bool { return says(row.risky, operands[at:], args) })
	}
	return (len(operands) > 0 || row.bare) && !says(row.safe, operands, args)
}

// verbPositions lists the operands that may be the subcommand: the first, and
// each next one while the one before may be the value of an unlisted option.
func verbPositions(argv []shell.Word, args shell.Args) []int {
	const mostOptions = 8
	positions, at := []int{0}, 0
	for i, word := range argv {
		if at == len(args.Operands) || at == mostOptions {
			break
		}
		if word.Source != args.Operands[at].Source {
			continue
		}
		afterOption := i > 0 && strings.HasPrefix(argv[i-1].Text, "-") && !strings.Contains(argv[i-1].Text, "=")
		if !afterOption && !strings.HasPrefix(word.Text, "+") { // cargo +nightly
			break
		}
		at++
		positions = append(positions, at)
	}
	return positions
}

// says reports whether a command matches one of the phrases.
func says(phrases string, operands []string, args shell.Args) bool {
	for phrase := range strings.SplitSeq(phrases, ",") {
		if saysPhrase(strings.Fields(phrase), operands, args) {
			return true
		}
	}
	return false
}

func saysPhrase(phrase, operands []string, args shell.Args) bool {
	switch {
	case len(phrase) == 0:
		return true
	case phrase[0][0] == '-':
		return args.Has(strings.Split(phrase[0], "|")...) && saysPhrase(phrase[1:], operands, args)
	case phrase[0] == "$":
		return len(operands) == 0 && !args.Has("--set")
	case phrase[0] == "...":
		for i, operand := range operands[:min(len(operands), 6)] {
			isGroup := i+1 < len(operands) && changes(operands[i+1]) && !changes(operand) // logs delete
			if !isGroup && saysPhrase(phrase[1:], operands[i:], args) {
				return true
			}
			if changes(operand) { // what follows is its object: delete logs
				break
			}
		}
		return false
	case len(operands) == 0:
		return false
	}
	operand := strings.ReplaceAll(operands[0], "/", "_") // so that * spans it
	for pattern := range strings.SplitSeq(strings.ReplaceAll(phrase[0], "/", "_"), "|") {
		if matches(pattern, operand) {
			return saysPhrase(phrase[1:], operands[1:], args)
		}
	}
	return false
}

func changes(operand string) bool {
	verb, _, _ := strings.Cut(operand, "-")
	return shell.Among(verb, "create delete destroy deploy update put set rm remove add cp mv sync start stop restart ssh write terminate")
}
