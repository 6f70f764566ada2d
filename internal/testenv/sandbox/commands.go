package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// controlSocket lies in the sandbox's folder, so only its owner can give commands.
const controlSocket = "control"

// commandPatience ends a command that hangs, so that the next can run.
const commandPatience = 10 * time.Minute

type command struct {
	// usage is the command's words. Those in capitals are its arguments.
	usage string
	does  string
	run   func(s *Sandbox, ctx context.Context, args []string) (reply string, err error)
}

var commands = []command{
	{"stage RUNBOOK", "Cause that runbook's trouble, afresh", (*Sandbox).stage},
	{"check RUNBOOK", "Ask Kafka and Connect themselves whether the trouble is gone", (*Sandbox).check},
	{"add broker", "Start an empty broker in rack a", (*Sandbox).addBroker},
	{"stop broker ID", "Stop a broker", (*Sandbox).stopBroker},
	{"start broker ID", "Start it again", (*Sandbox).startBroker},
	{"stop workers", "Stop the Connect worker", (*Sandbox).stopWorkers},
	{"set workers KEY=VALUE", "Edit a line of its config", (*Sandbox).setWorkers},
	{"start workers", "Start it again, and give its source new lines to read", (*Sandbox).startWorkers},
	{"log workers", "Show its log", (*Sandbox).logWorkers},
	{"stop standalone", "Stop the standalone worker, and copy its files here", (*Sandbox).stopStandalone},
	{"stop consumer GROUP", "Stop a staged consumer", (*Sandbox).stopStagedConsumer},
	{"mend bucket", "Bring back the target of the sink to-s3", (*Sandbox).mendBucket},
	{"write USER TOPIC", "Write a record as shop or billing, whom ACLs bind", (*Sandbox).writeAs},
	{"read USER TOPIC GROUP", "Read a record as one of them", (*Sandbox).readAs},
}

func help() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, c := range commands {
		fmt.Fprintf(table, "  sandbox %s\t%s\n", c.usage, c.does)
	}
	_ = table.Flush() // a Builder never fails
	text.WriteString("\nRUNBOOK is one of:\n")
	for names := range slices.Chunk(Runbooks(), 4) {
		fmt.Fprintf(&text, "  %s\n", strings.Join(names, "  "))
	}
	return text.String()
}

// IsCommand reports whether the words after "sandbox" have the form of a command.
func IsCommand(line string) bool {
	_, _, found := parse(line)
	return found
}

func parse(line string) (command, []string, bool) {
	for _, c := range commands {
		if args, ok := c.match(strings.Fields(line)); ok {
			return c, args, true
		}
	}
	return command{}, nil, false
}

func (c command) match(words []string) (args []string, ok bool) {
	usage := strings.Fields(c.usage)
	if len(words) != len(usage) {
		return nil, false
	}
	for i, word := range usage {
		if word == strings.ToUpper(word) {
			args = append(args, words[i])
		} else if word != words[i] {
			return nil, false
		}
	}
	return args, true
}

// Do runs the words after "sandbox" as a command.
func (s *Sandbox) Do(ctx context.Context, line string) (reply string, err error) {
	if line == "" || line == "help" {
		return help(), nil
	}
	c, args, found := parse(line)
	if !found {
		return "", errors.New("there is no such command\n\n" + help())
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, commandPatience)
	defer cancel()
	return c.run(s, ctx, args)
}

func (s *Sandbox) serveCommands(ctx context.Context) error {
	listener, err := net.Listen("unix", s.path(controlSocket))
	if err != nil {
		return err
	}
	// A command outlasts its caller's Ctrl-C, which would otherwise leave a server half started.
	ctx, s.stopCommands = context.WithCancel(ctx)
	handle := func(w http.ResponseWriter, r *http.Request) {
		line, err := io.ReadAll(io.LimitReader(r.Body, 4096))
		if err != nil {
			return
		}
		reply, err := s.Do(ctx, string(line))
		if err != nil {
			w.WriteHeader(http.StatusConflict)
			reply = "sandbox: " + err.Error()
		}
		fmt.Fprintln(w, strings.TrimRight(reply, "\n"))
	}
	s.control = &http.Server{Handler: http.HandlerFunc(handle), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.control.Serve(listener) }() // it returns when Close is called
	return nil
}
