package console

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
)

// wasPrefix begins the name of the hidden input that holds a field's Was.
const wasPrefix = "was."

// form asks for the operations of one change.
type form struct {
	Title   string
	Intro   string
	Reason  string // to begin with, unless the address gives one
	Cluster string
	Tab     string
	Leave   link     // back to where it was opened
	Fields  []*field // none for a form that is only its plan
	Faults  []string // those that belong to no field

	// read adds the operations that the fields ask for, and the faults of any that it cannot read.
	read       func()
	operations []any             // each is sent as JSON
	blamed     map[string]*field // by JSON Pointer into the API's request
}

// formBuilder returns a form whose fields hold their first values.
type formBuilder func(*visit) (*form, error)

// newForm returns an empty form for the page's cluster. It reads the cluster, so that nobody fills in a form for one that is not there, or takes no change.
func (v *visit) newForm(title, tab string) (*form, error) {
	cluster, err := getCluster.get(v, nil, v.cluster())
	if cluster.ReadOnly {
		err = problem.ReadOnly.New("the cluster %s is read-only here, so nothing can be asked for", cluster.Name)
	}
	back := link{Text: "Back to " + cluster.Name, To: v.path("clusters", cluster.Name)}
	return &form{Title: title, Cluster: cluster.Name, Tab: tab, Leave: back}, err
}

// add appends a field, and returns it.
func (f *form) add(added field) *field {
	f.Fields = append(f.Fields, &added)
	return &added
}

// fill takes the values that a form has sent, or that a link gives.
func (f *form) fill(values url.Values) {
	for _, input := range f.Fields {
		input.Values = values[input.Name]
		if values.Has(input.Name) {
			input.setValue(tidy(values.Get(input.Name)))
		}
		if input.Was != nil && values.Has(wasPrefix+input.Name) {
			input.Was = new(tidy(values.Get(wasPrefix + input.Name)))
		}
	}
}

// editedOnly leaves out the fields that are as the form began, so that an address stays short whatever a topic's description holds.
// Only lines of pairs take their first value along, to tell which were taken out. Any other field is edited by being there.
func editedOnly(sent url.Values) url.Values {
	edited := url.Values{}
	for name, values := range sent {
		was := wasPrefix + name
		if strings.HasPrefix(name, wasPrefix) || values[0] == sent.Get(was) {
			continue
		}
		edited[name] = values
		if sent.Has(was) && (name == configsField || name == labelsField) {
			edited[was] = sent[was]
		}
	}
	return edited
}

// blame says which field gives a member of the operation that is asked for next, so that the API's faults there show beside it.
func (f *form) blame(input *field, member ...string) {
	if f.blamed == nil {
		f.blamed = map[string]*field{}
	}
	f.blamed[problem.Pointer("/operations/"+strconv.Itoa(len(f.operations)), member...)] = input
}

func (f *form) ask(op wire.Operation) { f.operations = append(f.operations, op) }

// check reads the fields, and reports whether the operations can be planned.
func (f *form) check() bool {
	for _, input := range f.Fields {
		if input.Required && input.Value == "" {
			input.fail("This is needed")
		}
	}
	f.read()
	return !f.Faulty()
}

// Faulty reports whether anything is wrong with the form.
func (f *form) Faulty() bool {
	return len(f.Faults) > 0 || slices.ContainsFunc(f.Fields, func(input *field) bool { return len(input.Faults) > 0 })
}

// IsEdit reports whether the fields began from present values.
func (f *form) IsEdit() bool {
	return slices.ContainsFunc(f.Fields, func(input *field) bool { return input.Was != nil })
}

// showRefusal puts each of the API's faults beside the field that it comes from.
func (f *form) showRefusal(p *problem.Problem) {
	if len(p.Faults) == 0 {
		f.Faults = append(f.Faults, p.Detail)
	}
	for _, fault := range p.Faults {
		if input := f.fieldAt(fault.Pointer); input != nil {
			input.fail(inWordsOf(input, fault))
		} else {
			f.Faults = append(f.Faults, fault.Detail)
		}
	}
}

// fieldAt finds the field of a member, or else of the nearest thing that holds the member.
func (f *form) fieldAt(pointer string) *field {
	for pointer != "" && f.blamed[pointer] == nil {
		pointer = pointer[:max(strings.LastIndexByte(pointer, '/'), 0)]
	}
	return f.blamed[pointer]
}
