//go:build !linux

package testenv

import "syscall"

// childAttributes leaves a child in this process group: with no parent-death
// signal, a terminal's Ctrl-C is what stops the children of an interrupted test.
func childAttributes() *syscall.SysProcAttr { return nil }
