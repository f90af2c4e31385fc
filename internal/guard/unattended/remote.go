package unattended

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

const (
	databaseClients = "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb mongo mongosh redis-cli valkey-cli " +
		"cqlsh sqlcmd clickhouse clickhouse-client cockroach usql snowsql cypher-shell"

	curlValues = "-X|--request= -d|--data|--data-raw|--data-binary|--data-ascii|--data-urlencode|--json= -F|--form|--form-string= " +
		"-T|--upload-file= -H|--header= -u|--user= -A|--user-agent= -e|--referer= -b|--cookie= -w|--write-out= -m|--max-time= " +
		"--connect-timeout= --retry= --retry-delay= -x|--proxy= --cacert= -E|--cert= --key= --url= -K|--config= --unix-socket="
)

// request judges a web client: reading is fine, and so is anything on this machine.
func (j *judge) request(name string, argv []shell.Word) {
	var args shell.Args
	var methods, urls []shell.Word
	var sends bool
	switch name {
	case "curl":
		args = shell.Grammar{Options: curlValues + " -o|--output= -D|--dump-header= -c|--cookie-jar= -G|--get", Exact: true}.Parse(argv)
		methods, urls = args.Values("-X"), append(args.Values("--url"), args.Operands...)
		sends = args.Has("-F", "-T") || args.Has("-d") && !args.Has("-G")
	case "wget":
		args = shell.Grammar{Options: "--method= --post-data|--post-file|--body-data|--body-file= --header= -O= -P= -o= -T= -t="}.Parse(argv)
		methods, urls, sends = args.Values("--method"), args.Operands, args.Has("--post-data")
	default: // HTTPie: [METHOD] URL [ITEM...]
		urls = shell.Grammar{Options: "-a|--auth= -o|--output="}.Parse(argv).Operands
		if len(urls) > 1 && shell.Among(strings.ToUpper(urls[0].Text), "GET HEAD OPTIONS POST PUT PATCH DELETE") {
			methods, urls = urls[:1], urls[1:]
		}
		if len(urls) > 0 {
			sends = slices.ContainsFunc(urls[1:], func(item shell.Word) bool { return strings.Count(item.Text, "=") == 1 })
			urls = urls[:1]
		}
	}
	if (sends || changesBy(methods)) && slices.ContainsFunc(urls, func(url shell.Word) bool { return !isLoopback(hostOf(url.Prefix)) }) {
		j.grant(sendsData)
	}
}

func changesBy(methods []shell.Word) bool {
	return slices.ContainsFunc(methods, func(method shell.Word) bool { return !shell.Among(strings.ToUpper(method.Text), "GET HEAD OPTIONS") })
}

func hostOf(url string) string {
	if strings.HasPrefix(url, ":") { // HTTPie's short form
		return "localhost"
	}
	if scheme, rest, ok := strings.Cut(url, "://"); ok && !strings.Contains(scheme, "/") {
		url = rest
	}
	host := url[:strings.IndexAny(url+"/", "/?#")]
	host = host[strings.LastIndexByte(host, '@')+1:]
	if end := strings.IndexByte(host, ']'); end > 0 {
		return host[1:end]
	}
	host, _, _ = strings.Cut(host, ":")
	return host
}

func isLoopback(host string) bool {
	return shell.Among(host, "localhost ::1 0.0.0.0") || strings.HasSuffix(host, ".localhost") ||
		strings.HasPrefix(host, "127.") && strings.Trim(host, "0123456789.") == ""
}

func (j *judge) githubAPI(argv []shell.Word) {
	args := shell.Grammar{Options: "-X|--method= -f|--raw-field|-F|--field|--input= -H|--header= -q|--jq= -t|--template=", Exact: true}.Parse(argv)
	methods, fields := args.Values("-X"), args.Values("-f")
	posts := len(methods) == 0 && len(fields) > 0
	if slices.Contains(texts(args.Operands), "graphql") && !args.Has("--input") || slices.Contains(texts(args.Operands), "graphql") && len(fields) > 0 {
		// A query is a POST too, and only reads, if it can be seen.
		posts, methods = slices.ContainsFunc(fields, func(field shell.Word) bool {
			return field.Kind != shell.Literal || strings.Contains(field.Text, "mutation") || !strings.Contains(field.Text, "=") || strings.Contains(field.Text, "=@")
		}), nil
	}
	if posts || changesBy(methods) {
		j.grant(changesHub)
	}
}

// database judges the statements given to a client, on the line or through a pipe from it.
func (j *judge) database(c *shell.Command, name string, argv []shell.Word) {
	if shell.Among(name, "sqlite3 sqlite duckdb") {
		operands := shell.Grammar{Options: "-cmd= -c= -separator= -init=", SingleDash: true, Exact: true}.Parse(argv).Operands
		if len(operands) == 0 || operands[0].Is(":memory:") {
			return
		}
		if paths := j.paths(operands[0], 0); len(paths) == 1 && j.zoneOf(j.resolve(paths[0])) == scratch {
			return
		}
	}
	statements := strings.Join(texts(argv), " ")
	if c.Fed || c.Stdin != nil {
		statements += " " + j.source
	}
	if !j.spendOn(statements) {
		return
	}
	destroys := destroysData(statements)
	if shell.Among(name, "redis-cli valkey-cli") {
		destroys = slices.ContainsFunc(words(statements), func(word string) bool { return shell.Among(word, "flushall flushdb del unlink") })
	}
	if destroys {
		j.grant("deletes data or drops a schema")
	}
}

// spendOn counts reading a long text as many steps.
func (j *judge) spendOn(text string) bool {
	j.steps += len(text) / 16
	return j.spend()
}

// destroysData reads SQL, and MongoDB's shell.
func destroysData(statements string) bool {
	// The last two are for a file's name: drop_all.sql, drop.sql.
	const dropped = "table tables schema database view index column type user role keyspace owned extension sequence function " +
		"trigger materialized constraint all sql"
	list := append(words(statements), "")
	for i, word := range list[:len(list)-1] {
		next := list[i+1]
		switch {
		case word == "drop" && (shell.Among(next, dropped) || i > 2 && list[i-3] == "alter"),
			word == "update" && i+2 < len(list) && list[i+2] == "set",
			word == "delete" && (next == "from" || i > 0 && list[i-1] == "detach"),
			word == "truncate" && next != "",
			shell.Among(word, "dropdatabase deletemany deleteone"):
			return true
		}
	}
	return strings.Contains(statements, ".drop(") || strings.Contains(statements, ".remove(")
}
