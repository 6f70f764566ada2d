package localdb

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// tryLock takes an exclusive lock that lasts until every copy of the descriptor is closed.
func tryLock(f *os.File) (bool, error) {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("cannot lock %q (%w); name a folder on a local disk with --data-dir", f.Name(), err)
	}
	return true, nil
}

func overwrite(f *os.File, line string) error {
	if err := f.Truncate(0); err != nil {
		return err
	}
	_, err := f.WriteAt([]byte(line+"\n"), 0)
	return err
}

// firstLine is empty for a file that cannot be read.
func firstLine(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimSpace(line)
}

// firstNumber is 0 unless the file starts with a number on a line of its own.
func firstNumber(path string) int {
	n, err := strconv.Atoi(firstLine(path))
	if err != nil {
		return 0
	}
	return n
}
