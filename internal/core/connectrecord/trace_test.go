package connectrecord

import (
	"strings"
	"testing"
)

func TestOnlyTheClassIsTakenFromATrace(t *testing.T) {
	for trace, want := range map[Secret]string{
		"org.apache.kafka.connect.errors.ConnectException: password=hunter2\n\tat a.B.c(B.java:1)": "org.apache.kafka.connect.errors.ConnectException",

		"java.lang.NullPointerException\r\n\tat a.B.c(B.java:1)":  "java.lang.NullPointerException",
		"java.lang.OutOfMemoryError: Java heap space":             "java.lang.OutOfMemoryError",
		"java.lang.Exception":                                     "java.lang.Exception",
		"com.acme.Pool$ClosedException: hunter2":                  "com.acme.Pool$ClosedException",
		"com.acme.HttpException$NotFound: hunter2":                "com.acme.HttpException$NotFound",
		"a.FirstException: x\nCaused by: hunter2.SecretException": "a.FirstException",

		"":                                  "",
		"hunter2":                           "",
		"db.example.com:5432 refused":       "",
		"admin.Hunter2: denied":             "",
		"Hunter2Exception: no package":      "",
		"a.BadException hunter2":            "",
		"a.BadException{password=hunter2}":  "",
		"hunter2 a.BadException: x":         "",
		"hunter2\nCaused by: a.BException:": "",

		Secret("a." + strings.Repeat("B", longestClass) + "Exception"): "",
	} {
		if got := ErrorClass(trace); got != want {
			t.Errorf("%q: got %q, want %q", string(trace), got, want)
		}
	}
}
