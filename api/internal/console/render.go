package console

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/topicgate/topicgate/internal/core/problem"
)

//go:embed templates
var templateFiles embed.FS

// templates holds each page's by its file's name, and under "" the parts that they share.
type templates map[string]*template.Template

func (c *Console) parseTemplates() templates {
	shared := template.Must(template.New("").Funcs(template.FuncMap{
		"path":     c.path,
		"isTrue":   func(flag *bool) bool { return flag != nil && *flag },
		"plural":   plural,
		"number":   number,
		"size":     size,
		"ago":      ago,
		"stamp":    stamp,
		"sentence": sentence,
		"arrows":   arrows,
		"spaced":   spaced,
		"join":     joinAny,
		"positive": positive,
		"percent":  percent,
	}).ParseFS(templateFiles, "templates/parts/*.html"))
	all := templates{"": shared}
	files, _ := fs.Glob(templateFiles, "templates/*.html") // the pattern is valid
	for _, file := range files {
		all[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(templateFiles, file))
	}
	return all
}

// frame is what stands around a page's own content.
type frame struct {
	Title   string
	Section string // of the main menu
	Cluster string // if set, the page has that cluster's menu
	Tab     string // of that menu
	Status  int    // 200 unless set

	Root, Version string
	Menus         template.HTML
	Content       any
}

type menus struct{ User, Section, Cluster, Tab string }

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// show sends a page whole, so that an error in a template never leaves half of one.
func (v *visit) show(name string, f frame, content any) (err error) {
	f.Root = v.root
	f.Version = staticVersion
	f.Content = content
	if f.Cluster != "" {
		f.Section = "clusters"
	}
	if f.Status == 0 {
		f.Status = http.StatusOK
	}
	f.Menus, err = v.menus.render(v, "menus", menus{User: v.caller.Subject, Section: f.Section, Cluster: f.Cluster, Tab: f.Tab})
	if err != nil {
		return err
	}
	body := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(body)
	body.Reset()
	if err := v.templates[name].ExecuteTemplate(body, "frame", &f); err != nil {
		return err
	}
	return v.call.Send(f.Status, "text/html; charset=utf-8", showDirectionMarks(body.Bytes()))
}

// directionMarks reorder the text after them, so that a name or a reason could be made to read as another.
const directionMarks = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

// showDirectionMarks writes those as escapes. Our own text has none, so this can take the whole page.
func showDirectionMarks(page []byte) []byte {
	if bytes.IndexByte(page, directionMarks[0]) < 0 { // they all begin with this byte
		return page
	}
	for _, mark := range directionMarks {
		if raw := []byte(string(mark)); bytes.Contains(page, raw) {
			page = bytes.ReplaceAll(page, raw, fmt.Appendf(nil, `\u%04x`, mark))
		}
	}
	return page
}

type problemPage struct {
	Title, Detail string
	RequestID     string // for a fault of the service's
	Retry         string
	Outage        bool // the detail is for whoever runs the service
}

func (v *visit) showProblem(err error) error {
	p, requestID := v.call.Explain(err)
	content := problemPage{Title: problemTitle(p), Detail: p.Detail}
	// After a POST the detail can say what became of it.
	content.Outage = v.r.Method != http.MethodPost && (p.Kind == problem.KafkaUnavailable || p.Kind == problem.DatabaseUnavailable)
	if p.Status >= http.StatusInternalServerError {
		content.RequestID = requestID
	}
	if p.Status >= http.StatusInternalServerError || p.Kind == problem.RateLimited {
		content.Retry = v.here(v.query)
	}
	f := frame{Title: content.Title, Status: p.Status}
	if v.caller.Subject != "" && p.Kind != problem.ClusterNotFound {
		f.Cluster = v.cluster()
	}
	return v.show("problem", f, content)
}

func problemTitle(p *problem.Problem) string {
	switch {
	case p.Kind == problem.KafkaUnavailable:
		return "Kafka cannot be reached"
	case p.Kind == problem.DatabaseUnavailable:
		return "The database cannot be reached"
	case p.Status == http.StatusServiceUnavailable:
		return "Not available at the moment"
	case p.Status == http.StatusNotFound:
		return "Not found"
	case p.Status == http.StatusForbidden:
		return "Not allowed"
	case p.Status >= http.StatusInternalServerError:
		return "Something went wrong"
	}
	return "That did not work"
}
