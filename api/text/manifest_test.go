package text

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service/manifest"
)

func FuzzAManifestReadsBackAsItWasWritten(f *testing.F) {
	for _, text := range []string{"", "null", "~", "no", "010", "1e3", "<<", "a: b # c", " two\n\tlines\r\n", "{{ x }}", "\x1b[2J\u0085\u2028\ufeff😀", `"\'`, "---"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) || len(text) > 200 {
			t.Skip("no topic holds such a label")
		}
		written := Manifest(wire.Manifest{
			Topics:  []wire.ManifestTopic{{Name: "a", TopicSettings: wire.TopicSettings{Description: &text, Labels: map[string]string{text: text}}}},
			Unknown: []wire.Unknown{{Field: text, Reason: text}},
		})
		file := manifest.Parse([]byte(written))
		if len(file.Faults) > 0 || len(file.Operations) != 1 {
			t.Fatalf("%s\nreads as %+v", written, file)
		}
		op := file.Operations[0]
		if label, ok := op.Labels[text]; !ok || label != text || *op.Description != text || strings.Contains(written, "\x1b") {
			t.Errorf("%s\nreads as %+v", written, op)
		}
	})
}
