package program

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

// WebClients names the programs that [Web] reads.
const WebClients = "curl wget http https xh"

// CurlValues are the options of curl that take a value, other than those that name a file to write.
const CurlValues = "-X|--request= -d|--data|--data-raw|--data-binary|--data-ascii|--data-urlencode|--json= -F|--form|--form-string= " +
	"-T|--upload-file= -H|--header= -u|--user= -A|--user-agent= -e|--referer= -b|--cookie= -w|--write-out= -m|--max-time= " +
	"--connect-timeout= --retry= --retry-delay= --retry-max-time= --max-redirs= --max-filesize= --limit-rate= -r|--range= " +
	"--resolve= --proto= -x|--proxy= --noproxy= --cacert= -E|--cert= --key= --url= -K|--config= --unix-socket="

// GitHubAPIOptions are the options of gh api. Those of glab api are among them.
const GitHubAPIOptions = "-X|--method= -f|--raw-field= -F|--field= --input= -H|--header= -q|--jq= -t|--template= -p|--preview= " +
	"--hostname= --cache= --paginate --slurp -i|--include --silent --verbose"

// Request is what a command would send to a server.
type Request struct {
	// Methods are those that the command names, if any.
	Methods []shell.Word
	// Addresses are URLs, or for gh api paths.
	Addresses []shell.Word
	Headers   []shell.Word
	// HasBody is set if it sends data, other than a GraphQL query that is seen to only read.
	HasBody bool
	// Queries are the GraphQL documents of gh api. One from a file is a word only known at run time.
	Queries []shell.Word
}

// Changes reports whether the request may ask the server to change something.
func (r Request) Changes() bool {
	return r.HasBody || slices.ContainsFunc(r.Methods, func(method shell.Word) bool {
		name := strings.ToUpper(strings.TrimPrefix(method.Text, "=")) // gh takes -X=GET
		return method.Kind != shell.Literal || !shell.Among(name, "GET HEAD OPTIONS")
	})
}

// Web reads the arguments of one of the [WebClients].
func Web(name string, words []shell.Word) Request {
	switch name {
	case "curl":
		args := shell.Grammar{Options: CurlValues + " -o|--output= -D|--dump-header= -c|--cookie-jar= -G|--get", Exact: true}.Parse(words)
		return Request{
			Methods: args.Values("-X"), Addresses: append(args.Values("--url"), args.Operands...), Headers: args.Values("-H"),
			HasBody: args.Has("-F", "-T") || (args.Has("-d") && !args.Has("-G")), // -G puts the data in the address
		}
	case "wget":
		args := shell.Grammar{Options: "--method= --post-data|--post-file|--body-data|--body-file= --header= -O|--output-document= " +
			"-P= -o= -T|--timeout= -t|--tries= -U|--user-agent= --max-redirect="}.Parse(words)
		return Request{Methods: args.Values("--method"), Addresses: args.Operands, Headers: args.Values("--header"), HasBody: args.Has("--post-data")}
	}
	return httpie(words)
}

// httpie reads [METHOD] URL [ITEM...], in which name=value is data and name==value a parameter.
func httpie(words []shell.Word) (r Request) {
	operands := shell.Grammar{Options: "-a|--auth= -o|--output="}.Parse(words).Operands
	if len(operands) > 1 && shell.Among(strings.ToUpper(operands[0].Text), "GET HEAD OPTIONS POST PUT PATCH DELETE") {
		r.Methods, operands = operands[:1], operands[1:]
	}
	if len(operands) > 0 {
		r.Addresses = operands[:1]
		r.HasBody = slices.ContainsFunc(operands[1:], func(item shell.Word) bool { return strings.Count(item.Text, "=") == 1 })
	}
	return r
}

// GitHubAPI reads the words after gh api.
func GitHubAPI(words []shell.Word) Request {
	args := shell.Grammar{Options: GitHubAPIOptions + " -R|--repo=", Exact: true}.Parse(words)
	r := Request{Methods: args.Values("-X"), Addresses: args.Operands, Headers: args.Values("-H")}
	fields := args.Values("-f", "-F")
	isGraphQL := len(args.Operands) == 1 && shell.Among(args.Operands[0].Text, "graphql /graphql")
	if !isGraphQL {
		// Fields make it a POST, unless a method is named: with GET they go in the address.
		r.HasBody = len(r.Methods) == 0 && (len(fields) > 0 || args.Has("--input"))
		return r
	}
	r.Queries = queriesIn(fields, args.Has("--input"))
	// A query is a POST too.
	r.Methods = slices.DeleteFunc(r.Methods, func(method shell.Word) bool { return shell.Among(method.Text, "POST post") })
	r.HasBody = slices.ContainsFunc(r.Queries, mayMutate)
	return r
}

func queriesIn(fields []shell.Word, fromInput bool) (queries []shell.Word) {
	unseen := shell.Word{Kind: shell.Dynamic}
	if fromInput {
		queries = append(queries, unseen)
	}
	for _, field := range fields {
		switch name, text, named := strings.Cut(field.Prefix, "="); {
		case named && !strings.HasPrefix(name, "query"):
		case name == "query" && named && !strings.HasPrefix(strings.TrimSpace(text), "@"):
			queries = append(queries, field.From(len("query=")))
		default:
			queries = append(queries, unseen)
		}
	}
	return queries
}

func mayMutate(query shell.Word) bool {
	words := strings.FieldsFunc(query.Text, func(r rune) bool { return r < 'a' || r > 'z' })
	return query.Kind != shell.Literal || slices.Contains(words, "mutation")
}
