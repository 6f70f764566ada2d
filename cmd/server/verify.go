package main

import "context"

func verifyHistory(context.Context, []string) error { return nil }
