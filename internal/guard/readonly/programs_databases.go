package readonly

import (
	"strings"

	"marchas/internal/shell"
)

const sqliteOptions = "-readonly -safe -batch -bail -header -noheader -column -csv -json -line -list -table -box -markdown -tabs -html " +
	"-quote -echo -separator= -nullvalue= -newline="

var databasePrograms = []rule{
	{names: "sqlite3", check: checkSQLite, closed: true, style: singleDash | exact, about: "--version -version --help -help", options: sqliteOptions},
	{
		names: "psql", check: checkPsql, closed: true, style: exact,
		options: "-c|--command= -l|--list -h|--host= -p|--port= -U|--username= -d|--dbname= -t|--tuples-only -A|--no-align -x|--expanded " +
			"-q|--quiet -X|--no-psqlrc -w|--no-password -F|--field-separator= --csv",
	},
	{names: "pg_isready"},
	{
		names: "redis-cli", does: Unknown, options: "-h= -p= -n= -a= -u= --raw --no-auth-warning",
		sub: []rule{{names: "ping info dbsize keys scan get mget exists type ttl hget hgetall hkeys llen lrange smembers zrange " +
			"PING INFO DBSIZE KEYS SCAN GET MGET EXISTS TYPE TTL HGET HGETALL HKEYS LLEN LRANGE SMEMBERS ZRANGE"}},
	},
	{names: "mysql mongosh", does: Unknown, about: "--version"},
}

func checkPsql(c *call) finding {
	if !c.Has("-c", "-l") {
		return unknown("runs whatever arrives on its input")
	}
	return each(c.Values("-c"), isPostgresQuery, Unknown, "is not a plain query")
}

// isPostgresQuery passes \d and its kin, and one SELECT that calls no function but the plainest: any other may write.
func isPostgresQuery(sql shell.Word) bool {
	const calls = "select from join on in where and or not exists as any over filter by count sum min max avg coalesce length lower upper " +
		"left right substring round now date date_trunc version string_agg array_agg encode"
	text := strings.ToLower(strings.Trim(sql.Text, "; \n"))
	if rest, isListing := strings.CutPrefix(text, `\`); isListing {
		command, _, _ := strings.Cut(rest, " ")
		return sql.Kind == shell.Literal && shell.Among(strings.TrimSuffix(command, "+"), "d dt di dn du df dv dx l") && !strings.ContainsAny(rest, "\\`\n")
	}
	if !strings.HasPrefix(text, "select") || strings.ContainsAny(text, ";\\") || strings.Contains(text, "/*") || strings.Contains(text, "--") || !isQuery(sql) {
		return false
	}
	pieces := strings.Split(text, "(")
	for _, before := range pieces[:len(pieces)-1] {
		before = strings.TrimRight(before, " \t\n")
		name := before[strings.LastIndexAny(before, " \t\n,=<>+-*/|")+1:]
		if name != "" && !shell.Among(name, calls) {
			return false
		}
	}
	return !strings.ContainsAny(text, "\r\f\v")
}

func checkSQLite(c *call) finding {
	if len(c.Operands) == 0 {
		return unknown("runs whatever arrives on its input")
	}
	database, statements := c.Operands[0], c.Operands[1:]
	if len(statements) == 0 {
		if c.command.Stdin == nil {
			return unknown("runs whatever arrives on its input")
		}
		statements = []shell.Word{*c.command.Stdin}
	}
	if f := each(statements, isQuery, Unknown, "is not a plain query"); f.class != Reads {
		return f
	}
	isURI := strings.HasPrefix(database.Text, "file:")
	opensOnly := c.Has("-readonly") || database.Is(":memory:") || (isURI && strings.HasSuffix(database.Text, "?mode=ro"))
	mayBeMissing := database.Kind != shell.Literal || isURI || c.folder.wouldCreate(c.command.Dir, database.Text)
	if database.Many || (mayBeMissing && !opensOnly) {
		return unknown("creates its database if that is missing, unless it is given -readonly")
	}
	return finding{}
}

// isQuery reports whether the text holds only queries and listing commands. It
// splits and searches inside strings too, which can only refuse more.
func isQuery(sql shell.Word) bool {
	text := strings.ToLower(sql.Text)
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }) {
		if shell.Among(word, "insert update delete into writefile edit load_extension fts_tokenizer optimize pragma_optimize") {
			return false
		}
	}
	var statements strings.Builder
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) == 0 || fields[0][0] != '.' {
			if shell.Among(strings.TrimSpace(line), "go /") {
				return false // these end a statement as a semicolon does
			}
			statements.WriteString(line)
		} else if !shell.Among(fields[0], ".tables .schema .fullschema .indexes .indices .databases .dbinfo .dump .headers .header .mode .width .show .quit .exit") ||
			strings.Contains(line, ";") {
			return false
		}
	}
	for statement := range strings.SplitSeq(statements.String(), ";") {
		if !isReadingStatement(strings.Fields(strings.ReplaceAll(statement, "(", " ("))) {
			return false
		}
	}
	return sql.Kind == shell.Literal
}

func isReadingStatement(words []string) bool {
	switch {
	case len(words) == 0 || shell.Among(words[0], "select with values"):
		return true
	case len(words) < 2:
		return false
	case words[0] == "explain":
		return shell.Among(words[1], "query select") && !shell.Among("pragma", strings.Join(words, " "))
	}
	const (
		queries  = "table_info table_xinfo table_list index_list index_info foreign_key_list foreign_key_check integrity_check quick_check"
		settings = "user_version schema_version journal_mode page_count page_size encoding foreign_keys database_list compile_options"
	)
	readsSetting := len(words) == 2 && shell.Among(words[1], settings) // a value after it would set it
	return words[0] == "pragma" && (readsSetting || shell.Among(words[1], queries))
}
