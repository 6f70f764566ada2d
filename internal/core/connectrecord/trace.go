package connectrecord

import (
	"regexp"
	"strings"
)

const longestClass = 200

// exceptionClass matches the full name of a Java class that is named as exceptions are, or is nested in one.
var exceptionClass = regexp.MustCompile(`^([a-z][a-z0-9_]*\.)+([A-Z][A-Za-z0-9_$]*)?(Exception|Error|Throwable)(\$[A-Z][A-Za-z0-9]*)?$`)

// ErrorClass returns the class of the exception with which a Java stack trace begins, or "" if it begins otherwise.
//
// The message that follows can quote a password, and can hold lines that look like "Caused by:". So nothing
// past the first colon or line break is read. An exception can also print other text in place of its class,
// so the name must have the shape of one.
func ErrorClass(trace Secret) string {
	class := string(trace)
	if end := strings.IndexAny(class, ":\r\n"); end >= 0 {
		class = class[:end]
	}
	if len(class) > longestClass || !exceptionClass.MatchString(class) {
		return ""
	}
	return strings.Clone(class) // so that the trace is not kept in memory
}
