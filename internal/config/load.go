package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/text/textfile"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

const largestFile = 1 << 20

// Load reads a config file. Its error has every fault on a line of its own, as FILE:LINE: message,
// and repeats no secret and nothing from the environment.
func Load(path string, lookupEnv func(string) (string, bool)) (Config, error) {
	data, err := ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("cannot read the config file: %w", err)
	}
	return parse(path, data, lookupEnv)
}

// ReadFile reads the config file, or one that it names, of at most 1 MiB.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(data) > largestFile {
		return nil, fmt.Errorf("%s is larger than 1 MiB; check that it is the right file", path)
	}
	return data, err
}

func parse(path string, data []byte, lookupEnv func(string) (string, bool)) (Config, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	text = strings.ReplaceAll(text, "\u00a0", " ") // text pasted from a web page has no-break spaces
	documents, faults := yamldoc.Parse(shield(text))
	r := &reader{folder: filepath.Dir(path), lookupEnv: lookupEnv, faults: map[yamldoc.Fault]int{}}
	for _, fault := range faults {
		r.fault(fault.Line, "%s", fault.Message)
	}
	var config Config
	if len(documents) > 0 {
		config = readConfig(value{reader: r, node: documents[0], key: "the file", line: documents[0].Line})
	} else if len(faults) == 0 {
		r.fault(1, "the file is empty; it needs at least clusters: [{name: main, brokers: [HOST:PORT]}]")
	}
	if len(documents) > 1 {
		r.fault(documents[1].Line, "a second YAML document starts here; remove the --- above it")
	}
	if len(r.faults) > 0 {
		return Config{}, r.report(path)
	}
	return config, nil
}

// reader gathers the faults of one file.
type reader struct {
	folder    string // of the file, where its relative paths start
	lookupEnv func(string) (string, bool)
	faults    map[yamldoc.Fault]int // to its order; a fault in an anchor counts once, however often that is used
}

func (r *reader) fault(line int, format string, args ...any) {
	fault := yamldoc.Fault{Line: line, Message: fmt.Sprintf(format, args...)}
	if _, seen := r.faults[fault]; !seen {
		r.faults[fault] = len(r.faults)
	}
}

func (r *reader) report(path string) error {
	faults := make([]yamldoc.Fault, len(r.faults))
	for fault, order := range r.faults {
		faults[order] = fault
	}
	slices.SortStableFunc(faults, func(a, b yamldoc.Fault) int { return cmp.Compare(a.Line, b.Line) })
	errs := make([]error, len(faults))
	for i, fault := range faults {
		errs[i] = fmt.Errorf("%s:%d: %s", path, fault.Line, fault.Message)
	}
	return errors.Join(errs...)
}
