package main

import "syscall"

// childAttributes stops the command even when this process is killed outright.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
