package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

const (
	awsOptions = "--profile= --region= --output= --query= --endpoint-url= --color= --cli-read-timeout= --cli-connect-timeout= " +
		"--no-cli-pager --no-paginate --no-sign-request --no-verify-ssl --debug"
	gcloudOptions = "--project= --account= --configuration= --format= --verbosity= -q|--quiet"

	// cloudChanges are the verbs, or the first words of the verbs, with which the clouds' clients change things.
	cloudChanges = "create delete destroy purge deploy update put set unset rm remove add cp mv sync start stop restart reboot reset resize " +
		"terminate attach detach enable disable import export patch modify run submit invoke publish send tag untag upload apply cancel " +
		"restore revoke rotate scale register deregister associate disassociate install recreate abandon suspend resume move clear"
)

// Each of the three clouds has thousands of commands, so they are judged by their verbs.
var cloudPrograms = []rule{
	{names: "aws", check: checkAws, about: "--version help"},
	{names: "gcloud", check: checkGcloud, runs: "--flags-file=", style: exact, about: "--version --help version info"},
	{names: "az", check: checkAz},
	{names: "gsutil", does: Unknown, about: "version", changes: "cp mv rm rsync mb rb", sub: []rule{{names: "ls cat du stat"}}},
	{
		names: "fly flyctl", does: Unknown, about: "--version --help version", changes: "deploy launch destroy scale",
		sub: []rule{{names: "status logs releases"}, {names: "apps machine machines secrets volumes checks ips", does: Unknown, sub: []rule{{names: "list"}}}},
	},
}

func checkAws(c *call) finding {
	grammar := shell.Grammar{Options: awsOptions, InOrder: true, Exact: true}
	service, rest, ok := nextName(grammar, c.words)
	verb, rest, ok2 := nextName(grammar, rest)
	first, _, _ := strings.Cut(verb, "-")
	switch {
	case !ok || !ok2:
		return unknown("has a service and a command that cannot be told")
	case service == "s3" && verb == "cp" && len(rest) == 2 && strings.HasPrefix(rest[0].Prefix, "s3://") && !rest[0].Many && rest[1].Is("-"):
		return finding{}
	case shell.Among(service+":"+verb, "s3:ls configure:list configure:get logs:tail logs:filter-log-events dynamodb:scan dynamodb:query"),
		service == "cloudformation" && verb == "validate-template", verb == "help":
		return finding{}
	case shell.Among(first, "describe list head lookup search") && first != verb:
		return finding{}
	case strings.HasPrefix(verb, "get-") || strings.HasPrefix(verb, "batch-get-"):
		return checkAwsGet(rest)
	}
	return cloudChange(first)
}

// checkAwsGet refuses an operand, which for get-object and its like is a file to write.
func checkAwsGet(words []shell.Word) finding {
	for i := 0; i < len(words); i++ {
		option := words[i]
		if option.Many || !strings.HasPrefix(option.Prefix, "--") || len(option.Prefix) == 2 {
			return unknown("has " + option.Source + ", which may be a file that it writes")
		}
		// Options may be abbreviated, and those with these starts take no value.
		name, _, _ := strings.Cut(option.Text[2:], "-")
		isFlag := shell.Among(name, "n no d de deb debu debug cli with include") || strings.Contains(option.Prefix, "=")
		if !isFlag && i+1 < len(words) && !words[i+1].Many && !strings.HasPrefix(words[i+1].Prefix, "--") {
			i++
		}
	}
	return finding{}
}

// nextName takes the next of the names that make up a command, passing over the grammar's own options.
func nextName(grammar shell.Grammar, words []shell.Word) (name string, rest []shell.Word, ok bool) {
	args := grammar.Parse(words)
	unlisted := slices.ContainsFunc(args.Options, func(o shell.Option) bool { return !o.Listed() || o.Value.Many })
	if unlisted || len(args.Unsure) > 0 || args.AfterDashes > 0 || len(args.Operands) == 0 || args.Operands[0].Kind != shell.Literal {
		return "", nil, false
	}
	return args.Operands[0].Text, args.Operands[1:], true
}

// checkGcloud walks the groups to the verb. Anything else before the verb could be a verb
// itself, with "list" for its operand.
func checkGcloud(c *call) finding {
	const singular = "managed unmanaged docker"
	grammar := shell.Grammar{Options: gcloudOptions, InOrder: true, Exact: true}
	group, rest, ok := nextName(grammar, c.words)
	if shell.Among(group, "alpha beta") {
		group, rest, ok = nextName(grammar, rest)
	}
	for ok && !shell.Among(group, "init docker feedback survey interactive") {
		var name string
		name, rest, ok = nextName(grammar, rest)
		first, _, _ := strings.Cut(name, "-")
		switch {
		case shell.Among(first, "list describe search"), shell.Among(name, "get-iam-policy get-value get-ancestors"),
			name == "read" && shell.Among(group, "logging logs"), name == "get" && group == "config",
			name == "log" && group == "builds", shell.Among(name, "ls cat du") && group == "storage":
			return finding{}
		case shell.Among(first, cloudChanges):
			return cloudChange(first)
		case first == "get" || strings.HasSuffix(name, "ss") || (!strings.HasSuffix(name, "s") && !shell.Among(name, singular)):
			ok = false
		}
		group = name
	}
	return cloudChange("")
}

// checkAz takes the last word before the options for the verb; az has next to no operands.
func checkAz(c *call) finding {
	end := slices.IndexFunc(c.words, func(w shell.Word) bool { return w.Kind != shell.Literal || strings.HasPrefix(w.Text, "-") })
	if end < 0 {
		end = len(c.words)
	}
	if end == 0 || (end < len(c.words) && !strings.HasPrefix(c.words[end].Prefix, "-")) {
		return cloudChange("")
	}
	for _, group := range c.words[:end-1] {
		if isOneOf(group, "set unset build run pack") { // these take one
			return cloudChange("")
		}
	}
	first, _, _ := strings.Cut(c.words[end-1].Text, "-")
	if shell.Among(first, "list show exists version") {
		return finding{}
	}
	return cloudChange(first)
}

func cloudChange(verb string) finding {
	if shell.Among(verb, cloudChanges) {
		return writes("changes something in the cloud")
	}
	return unknown("is not one of the commands that list, show or describe")
}
