package config

import (
	"reflect"
	"regexp"
	"testing"

	"marchas/internal/sys/testenv"
)

func TestTheManualNamesEveryKey(t *testing.T) {
	page := testenv.Read(t, "../../docs/configuration.md")
	var check func(table reflect.Type)
	check = func(table reflect.Type) {
		if table.Kind() == reflect.Map || table.Kind() == reflect.Pointer {
			table = table.Elem()
		}
		if table.Kind() != reflect.Struct {
			return
		}
		for field := range table.Fields() {
			key := field.Tag.Get("toml")
			if key != "" && !regexp.MustCompile("`\\[?"+key+"[`. \\]]").MatchString(page) {
				t.Errorf("docs/configuration.md lacks %s, a key of %s", key, table.Name())
			}
			if key != "" || field.Anonymous {
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[User]())
	check(reflect.TypeFor[Project]())
}
