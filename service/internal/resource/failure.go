package resource

import (
	"errors"
	"fmt"
)

// Failure is why the work of a staged step cannot be finished. Any other error is a reason to try again later.
type Failure string

func (f Failure) Error() string { return string(f) }

// Failuref returns a Failure.
func Failuref(format string, args ...any) error { return Failure(fmt.Sprintf(format, args...)) }

// IsFailure reports whether the error is a Failure.
func IsFailure(err error) bool {
	_, is := errors.AsType[Failure](err)
	return is
}
