package shell

import (
	"os/exec"
	"testing"
)

func TestShellReadsQuotedTextAsOneWord(t *testing.T) {
	for _, text := range []string{"", "a b", "it's", "''", `$HOME "x" \`, "$(echo x) `echo y`", "a\nb", "*?&;é"} {
		got, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '<%s>' "+Quote(text)).Output()
		if err != nil || string(got) != "<"+text+">" {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestCurlExpandsTheTokenButNotTheURL(t *testing.T) {
	script := `curl() { printf '<%s>' "$@"; }; T='a b'; ` + Curl("$T", "http://127.0.0.1/?a=$T&b='")
	got, err := exec.CommandContext(t.Context(), "sh", "-c", script).Output()
	if want := "<-sS><--fail-with-body><-H><Authorization: Bearer a b><http://127.0.0.1/?a=$T&b='>"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
