package localdb

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

// Visit reaches the database that a data folder already holds: through the server of the service that is
// running on it, or else through one that runs until leave is called. It never creates a database.
func Visit(ctx context.Context, dir string) (url string, leave func() error, err error) {
	f := &folder{path: dir}
	if major, err := f.dataVersion(); err != nil {
		return "", nil, err
	} else if major == 0 {
		return "", nil, fmt.Errorf("there is no database in %q; name the service's folder with --data-dir, or its database with --config or DATABASE_URL", dir)
	}
	server, err := Start(ctx, Options{Dir: dir})
	if err == nil {
		return server.URL(), server.Stop, nil
	}
	if !errors.Is(err, ErrInUse) {
		return "", nil, err
	}
	socket := socketDir(firstLine(filepath.Join(dir, "postgres.lock")))
	if pid := firstNumber(f.pidFile()); pid <= 0 || pid != socket.listener(ctx) {
		return "", nil, fmt.Errorf("a topicgate holds %q, but its database is out of reach; wait until it has started, and run this as the same user, in the same container", dir)
	}
	return (&Server{socket: socket}).URL(), func() error { return nil }, nil
}
