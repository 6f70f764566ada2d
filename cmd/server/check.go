package main

import "context"

func checkConfig(context.Context, []string) error { return nil }
