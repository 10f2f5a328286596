package codegen

import (
	"embed"
	"strconv"
	"strings"
	"sync"
	"text/template"
)

//go:embed templates
var templateFiles embed.FS

// templates are parsed on first use, since most runs of the command generate nothing.
var templates = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"comment": commentBlock, "upper": strings.ToUpper, "quote": strconv.Quote}
	return template.Must(template.New("").Funcs(funcs).ParseFS(templateFiles, "templates/*.tmpl"))
})

// render appends the text of some templates to a draft.
func render[T any](draft *string, data T, names ...string) error {
	for _, name := range names {
		var text strings.Builder
		if err := templates().ExecuteTemplate(&text, name, data); err != nil {
			return err
		}
		*draft += "\n" + strings.ReplaceAll(text.String(), "\r\n", "\n") // the templates may be checked out so
	}
	return nil
}
