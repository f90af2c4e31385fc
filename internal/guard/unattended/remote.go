package unattended

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
)

const databaseClients = "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb mongo mongosh redis-cli valkey-cli " +
	"cqlsh sqlcmd clickhouse clickhouse-client cockroach usql snowsql cypher-shell"

// request judges a web client: reading is fine, and so is anything on this machine.
func (j *judge) request(name string, argv []shell.Word) {
	request := program.Web(name, argv)
	isElsewhere := func(address shell.Word) bool { return !isLoopback(hostOf(address)) }
	if request.Changes() && slices.ContainsFunc(request.Addresses, isElsewhere) {
		j.grant(sendsData)
	}
}

// hostOf returns the host of an address as web clients take it, or "" if that cannot be told.
func hostOf(address shell.Word) string {
	text := address.Prefix
	if strings.HasPrefix(text, ":") { // HTTPie's short form
		return "localhost"
	}
	if scheme, rest, ok := strings.Cut(text, "://"); ok && !strings.Contains(scheme, "/") {
		text = rest
	}
	// The path stays out, since clients take a bare % there and package url does not.
	parsed, err := url.Parse("//" + text[:strings.IndexAny(text+"/", "/?#")])
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

func isLoopback(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	host = strings.ToLower(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// codeHost judges gh and glab.
func (j *judge) codeHost(name string, argv []shell.Word) {
	at := slices.IndexFunc(argv[:min(3, len(argv))], func(word shell.Word) bool { return word.Is("api") })
	switch {
	case len(argv) > 1 && argv[0].Is("auth") && argv[1].Is("token"):
		j.grant("prints the person's key to the code host")
	case at < 0:
		j.program(name, argv)
	case program.GitHubAPI(argv[at+1:]).Changes():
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
	if !j.spendOn(statements) || onlyQueries(c, argv) {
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

// onlyQueries reports whether the one argument with blanks is a lone SELECT, whose strings may say anything.
func onlyQueries(c *shell.Command, argv []shell.Word) bool {
	texts := slices.DeleteFunc(texts(argv), func(text string) bool { return !strings.ContainsAny(text, " \n") })
	if c.Fed || len(texts) != 1 {
		return false
	}
	query := strings.ToLower(strings.Trim(texts[0], "; \n"))
	return strings.HasPrefix(query, "select ") && !strings.ContainsAny(query, ";\\")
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
		case word == "drop" && (shell.Among(next, dropped) || (i > 2 && list[i-3] == "alter")),
			word == "update" && i+2 < len(list) && list[i+2] == "set",
			word == "delete" && (next == "from" || (i > 0 && list[i-1] == "detach")),
			word == "truncate" && next != "",
			shell.Among(word, "dropdatabase deletemany deleteone"):
			return true
		}
	}
	return strings.Contains(statements, ".drop(") || strings.Contains(statements, ".remove(")
}
