package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/topicgate/topicgate/internal/app/checkup"
)

// checkConfig takes the flags of serve, so that a deployment can run it with the same ones.
func checkConfig(ctx context.Context, args []string) error {
	var s settings
	flags := s.allFlags()
	strict := flags.Bool("strict", false, "")
	if err := parse(flags, args); err != nil {
		return err
	}
	c, err := s.load()
	if err != nil {
		return err
	}
	report := checkup.Run(ctx, c)
	if ctx.Err() != nil { // not the context's own error, which ends the program as a success
		return errors.New("the check was interrupted")
	}
	fmt.Println(report)
	if report.Count(checkup.Fault) > 0 || *strict && report.Count(checkup.Warning) > 0 {
		return errors.New(report.Summary())
	}
	_, err = fmt.Println(report.Summary())
	return err
}
