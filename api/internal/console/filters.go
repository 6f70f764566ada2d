package console

import (
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
)

const freshParameter = "fresh"

// filterBar is the form above a list. Its fields are the API's own parameters, so a page's address says what it shows.
type filterBar []*field

// Active reports whether anything is filtered out.
func (bar filterBar) Active() bool {
	return slices.ContainsFunc(bar, func(f *field) bool { return f.Value != "" && f.Name != "sort" })
}

// Faulty reports whether the list could not be read because of a filter.
func (bar filterBar) Faulty() bool {
	return slices.ContainsFunc(bar, func(f *field) bool { return len(f.Faults) > 0 })
}

func (bar filterBar) names() (names []string) {
	for _, f := range bar {
		names = append(names, f.Name)
	}
	return names
}

// filtered reads a page of a list. A filter that the API refuses gets the fault, and the list is then empty.
func filtered[T any](v *visit, list endpoint[T], bar filterBar, perPage int, params ...string) (_ T, status int, _ error) {
	query := v.filters(append(bar.names(), "cursor", freshParameter)...)
	v.query.Del(freshParameter) // it costs a read of the whole cluster, so the page's other links do not take it along
	for _, f := range bar {
		f.setValue(strings.Join(query[f.Name], ","))
	}
	query.Set("limit", strconv.Itoa(perPage))
	found, err := list.get(v, query, params...)
	p := problem.As(err)
	if p == nil {
		return found, http.StatusOK, err
	}
	for _, fault := range p.Faults {
		if i := slices.Index(bar.names(), fault.Parameter); i >= 0 {
			bar[i].Rare = false
			bar[i].Faults = append(bar[i].Faults, fault.Detail)
		}
	}
	if !bar.Faulty() {
		return found, 0, err
	}
	return found, p.Status, nil
}

// listPage is a page of a list from the snapshot.
type listPage struct {
	Filters    filterBar
	FilterForm template.HTML
	Rows       template.HTML
	Freshness  wire.Freshness
	Afresh     string // leads to the same list, read from Kafka now
	Pager      pager
}

func (v *visit) listPage(of string, bar filterBar, rows template.HTML, freshness wire.Freshness, next *string) (*listPage, error) {
	// The form follows from the list and its filters.
	key := of + "?" + v.filters(bar.names()...).Encode()
	if bar.Faulty() {
		key += fmt.Sprint(wire.Each(bar, func(f *field) []string { return f.Faults }))
	}
	form, err := v.filterForms.renderAs(v, "filters", key, bar)
	return &listPage{
		Filters:    bar,
		FilterForm: template.HTML(form),
		Rows:       rows,
		Freshness:  freshness,
		Afresh:     v.hereWith(freshParameter, "true"),
		Pager:      v.cursorPager(of, next),
	}, err
}
