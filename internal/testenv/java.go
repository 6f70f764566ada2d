package testenv

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// jvm says how to run a class from Kafka's jars.
type jvm struct {
	version  string
	logDir   string
	logLevel string
	flags    []string // nil means quickStart
}

// quickStart trades peak speed for a short start and little memory.
var quickStart = []string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}

func (j jvm) start(ctx context.Context, name, class string, args ...string) (*Process, error) {
	java, err := exec.LookPath("java")
	if err != nil {
		return nil, fmt.Errorf("install a JDK (17 or later), or leave out the tests that need Kafka with -short: %w", err)
	}
	jars, err := classpath(ctx, j.version)
	if err != nil {
		return nil, err
	}
	flags := j.flags
	if flags == nil {
		flags = quickStart
	}
	return startProcess(name, j.logDir, exec.Command(java, slices.Concat(flags, []string{
		"-XX:-UsePerfData", // a killed JVM would leave its counters file behind
		"-Djava.net.preferIPv4Stack=true",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=" + j.logLevel,
		"-Dorg.slf4j.simpleLogger.showDateTime=true",
		"-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
		"-cp", jars, class,
	}, args)...))
}

// StartJava runs a main class, or a .java source file, with Kafka's jars on the class path.
// It logs at level info and is killed when the test ends.
func StartJava(t testing.TB, class string, args ...string) *Process {
	t.Helper()
	return startJava(t, "info", class, args)
}

// RunJava runs a main class to its end and returns its output, in which only errors are logged.
// It fails the test unless the exit status is zero.
func RunJava(t testing.TB, class string, args ...string) string {
	t.Helper()
	p := startJava(t, "error", class, args)
	must(t, p.Wait())
	return p.Log()
}

func startJava(t testing.TB, logLevel, class string, args []string) *Process {
	t.Helper()
	skipIfShort(t)
	java := jvm{version: DefaultVersion, logDir: t.TempDir(), logLevel: logLevel}
	p, err := java.start(context.Background(), filepath.Base(class), class, args...)
	must(t, err)
	t.Cleanup(p.Kill)
	return p
}

// writeProperties writes a file from which Java reads back exactly these properties.
func writeProperties(path string, properties map[string]string) error {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		fmt.Fprintf(&text, "%s=%s\n", escapeProperty(key), escapeProperty(properties[key]))
	}
	return os.WriteFile(path, []byte(text.String()), 0o600)
}

func escapeProperty(s string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(s)) {
		switch {
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		case strings.ContainsRune(`\ =:#!`, rune(unit)):
			fmt.Fprintf(&escaped, `\%c`, unit)
		default:
			escaped.WriteByte(byte(unit))
		}
	}
	return escaped.String()
}
