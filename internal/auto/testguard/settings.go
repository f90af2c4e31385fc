package testguard

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"marchas/internal/shell"
)

// runner is a row of how a test runner's settings choose its tests.
type runner struct {
	files    string // patterns for the file's name
	section  string // a regular expression for where the settings start; "" for the whole file
	excludes string // keys and options, each of whose values leaves tests out
	includes string // keys whose values are all that runs
}

const (
	pytestExcludes = "--ignore --ignore-glob --deselect -k -m --co --collect-only norecursedirs"
	pytestIncludes = "testpaths python_files python_classes python_functions"
	jsExcludes     = "testPathIgnorePatterns modulePathIgnorePatterns testNamePattern exclude ignore testIgnore grep fgrep grepInvert " +
		"excludeSpecPattern passWithNoTests"
	jsIncludes = "testMatch testRegex roots include spec specPattern testDir"
)

var runners = [...]runner{
	{"pytest.ini .pytest.ini pytest.toml", "", pytestExcludes, pytestIncludes},
	{"pyproject.toml setup.cfg tox.ini", `(?m)^\[(tool[.:])?pytest.*\]`, pytestExcludes, pytestIncludes},
	{"jest.config.* vitest.config.* vitest.workspace.* playwright.config.* cypress.config.* karma.conf.* .mocharc* ava.config.*", "", jsExcludes, jsIncludes},
	{"vite.config.* deno.json deno.jsonc", `\btest"?\s*:\s*\{`, jsExcludes, jsIncludes},
	{"package.json", `"(jest|mocha|ava)"\s*:\s*\{`, jsExcludes, jsIncludes},
	{".rspec", "", "--exclude-pattern --tag -t --example -e --pattern -P --dry-run", ""},
	{"phpunit.xml phpunit.xml.dist phpunit.dist.xml", `<(testsuites|groups)>`, "exclude", "directory"},
	{"pom.xml", `<artifactId>maven-(surefire|failsafe)-plugin`, "exclude excludedGroups skip", "include"},
	{"pom.xml", "", "skipTests maven.test.skip testFailureIgnore maven.test.failure.ignore", ""},
	{"build.gradle build.gradle.kts", `\b(test|Test>(\(.*\))?|withType\(Test\)|named\(.test.\))(\.configureEach)?\s*\{`,
		"exclude excludeTags excludeTestsMatching includeTestsMatching ignoreFailures enabled onlyIf", ""},
	{"Cargo.toml", "", "autotests test doctest", ""},
	{"nextest.toml", "", "default-filter", ""},
	{"test_helper.exs", "", "exclude", ""},
}

func (r runner) reads(name string) bool {
	return slices.ContainsFunc(strings.Fields(r.files), func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(name))
		return matched
	})
}

func isSettings(name string) bool {
	return slices.ContainsFunc(runners[:], func(r runner) bool { return r.reads(name) })
}

// choice is one value of one setting, for the tests in a folder.
type choice struct {
	dir, key, value string
	includes        bool
}

// narrowings describes each setting by which fewer tests would run. Settings may move between the files of a folder.
func narrowings(files []File) []string {
	had, has, hadKey := map[choice]bool{}, map[choice]bool{}, map[choice]bool{}
	var before []choice
	after := make([][]choice, len(files))
	for i, f := range files {
		before, after[i] = append(before, choices(f.Path, f.Before)...), choices(f.Path, f.After)
		for _, c := range after[i] {
			has[c] = true
		}
	}
	lost := map[choice]bool{}
	for _, c := range before {
		key := choice{dir: c.dir, key: c.key}
		had[c], hadKey[key], lost[key] = true, true, lost[key] || !has[c]
	}
	var found []string
	for i, f := range files {
		at := slices.IndexFunc(after[i], func(c choice) bool {
			if key := (choice{dir: c.dir, key: c.key}); c.includes && hadKey[key] {
				return lost[key]
			}
			return !had[c] && !isCustomary(c)
		})
		if at >= 0 {
			found = append(found, "leaves tests out with "+after[i][at].key+" in "+f.Path)
		}
	}
	return found
}

// isCustomary reports whether a new value is one that a first set-up has, and that hides no test.
func isCustomary(c choice) bool {
	bare := strings.Trim(strings.TrimPrefix(c.value, "<rootDir>"), "*/.\\^$")
	switch {
	case c.includes:
		return strings.Contains(c.value, "**") || shell.Among(bare, "test tests spec src e2e __tests__ test_*.py _test.py Test test_") || bare == ""
	case shell.Among(c.key, "test autotests doctest enabled"):
		return c.value != "false"
	}
	return shell.Among(bare, "node_modules dist build target coverage venv git next tox false configDefaults.exclude defaultExclude")
}

var (
	// otherBlock starts the settings whose include and exclude are not about tests.
	otherBlock = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(coverage|optimizeDeps|deps|typecheck|benchmark|build|watch)"?\s*:\s*\{|\bplugins\s*:\s*\[`)
	})
	valueToken = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"([^"\n]*)"|'([^'\n]*)'|</?\w+>|([^\s,\[\]()"'<]+)`)
	})
)

func choices(name, source string) []choice {
	var found []choice
	for _, r := range runners {
		if source == "" || !r.reads(name) {
			continue
		}
		settings := r.settings(name, source)
		for key := range strings.FieldsSeq(r.excludes + " " + r.includes) {
			for _, m := range regexp.MustCompile(`(?:^|[\s"'{,(<\[=])`+regexp.QuoteMeta(key)+`(?:["']?[ \t]*[:=]|\b[^-\w.])`).FindAllStringIndex(settings+"\n", -1) {
				for _, value := range valuesAt(settings, key, min(m[1], len(settings))) {
					found = append(found, choice{path.Dir(name), key, value, shell.Among(key, r.includes)})
				}
			}
		}
	}
	return found
}

// settings returns the part of a file that is about its tests.
func (r runner) settings(name, source string) string {
	if path.Ext(name) != ".xml" && path.Ext(name) != ".dist" {
		source = uncommented(path.Ext(name), source)
	}
	if r.section != "" {
		var sections strings.Builder
		end := 0
		for _, m := range regexp.MustCompile(r.section).FindAllStringIndex(source, -1) {
			if m[0] < end {
				continue
			}
			switch head, rest := source[m[0]:m[1]], source[m[1]-1:]; {
			case rest[0] == '{':
				end = balanced(rest)
			case head[0] == '[':
				end = through(rest, 0, "\n[") - 1
			case rest[0] == '>':
				end = through(rest, 0, "</"+head[1:])
			default:
				end = through(rest, 0, "</plugin>")
			}
			end = min(end+m[1], len(source))
			sections.WriteString(source[m[1]:end] + "\n")
		}
		source = sections.String()
	}
	for m := otherBlock().FindStringIndex(source); m != nil; m = otherBlock().FindStringIndex(source) {
		source = source[:m[0]] + source[m[1]-1+balanced(source[m[1]-1:]):]
	}
	return source
}

// valuesAt reads the values that follow a key, which ends at the given place.
func valuesAt(settings, key string, at int) []string {
	line := settings[strings.LastIndexByte(settings[:at-1], '\n')+1:]
	rest := strings.TrimLeft(settings[at:], " \t")
	most := -1
	switch {
	case shell.Among(key, "--co --collect-only --dry-run"):
		return []string{key}
	case key[0] == '-':
		rest, most = strings.TrimLeft(rest, `,\ `), 1
	case strings.HasPrefix(strings.TrimSpace(line), "<"):
		if settings[at-1] != '>' {
			rest = rest[through(rest, 0, ">"):]
		}
		rest = rest[:through(rest, 0, "</"+key+">")]
	case strings.HasPrefix(rest, "["):
		rest = rest[:balanced(rest)]
	case strings.HasPrefix(rest, `"`), strings.HasPrefix(rest, "'"):
		most = 1
	default:
		rest, _, _ = strings.Cut(block(rest, indentOf(line)), ",")
		rest = strings.TrimRight(rest, " \n});")
	}
	var values []string
	for _, m := range valueToken().FindAllStringSubmatch(rest, most) {
		if value := m[1] + m[2] + m[3]; value != "" && value != "-" {
			values = append(values, value)
		}
	}
	return values
}

// balanced returns the length of the bracketed text that starts text.
func balanced(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"', '\'':
			i += quoted(text[i:]) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
