package main

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/topicgate/topicgate/internal/app"
)

// printSignInLinks prints only to a terminal: whoever read a link in a log could sign in with it.
func printSignInLinks(ctx context.Context, a *app.App) error {
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return nil
	}
	links, err := a.SignInLinks(ctx)
	if err != nil || len(links) == 0 {
		return err
	}
	fmt.Println("Or use the console. Each link signs one person in, once; open the second in a private window:")
	for _, link := range links {
		fmt.Printf("%-15s %s\n", link.Subject+":", link.URL)
	}
	fmt.Println()
	return nil
}
