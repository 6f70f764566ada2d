package localdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	port         = "5432"
	socketName   = ".s.PGSQL." + port
	socketPrefix = "topicgate-pg-"
	hbaName      = "hba.conf"
	identName    = "ident.conf"
)

// plainPath fits in a socket address (103 bytes on macOS) with our names added, and needs no quoting.
var plainPath = regexp.MustCompile(`^/[\w./-]{0,60}$`)

// socketDir is a private folder for the server's only socket. It lies outside the data
// folder, whose path may be too long for a socket and whose file system may have none.
type socketDir string

func newSocketDir(owner account) (socketDir, error) {
	var faults []error
	for _, parent := range []string{os.TempDir(), "/tmp", "/dev/shm"} {
		if !plainPath.MatchString(parent) || !owner.canEnter(parent) {
			continue
		}
		path, err := os.MkdirTemp(parent, socketPrefix)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		dir := socketDir(path)
		return dir, dir.restrictTo(owner)
	}
	return "", errors.Join(append(faults, errors.New("no folder for the server's socket; set TMPDIR to a short path that every user can enter"))...)
}

// restore puts back what a cleaner of temporary files may have removed: the folder, or the access rules in it.
// Anyone could have made a folder of that name since, and would then see the service's traffic.
func (d socketDir) restore(owner account) error {
	if err := os.Mkdir(string(d), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(string(d))
	if err != nil {
		return err
	}
	uid, _ := ownerOf(info)
	ours := int(uid) == os.Geteuid() || owner.borrowed() && uid == owner.credential.Uid
	if !ours || !info.IsDir() {
		return fmt.Errorf("%s is not the service's own folder any more; restart the service to get a new one", d)
	}
	return d.restrictTo(owner)
}

// restrictTo admits the service's user alone. The folder's mode does that for an ordinary user.
// Root's server runs under an account that other programs may share, so it also checks who is calling.
func (d socketDir) restrictTo(owner account) error {
	hba := "local all all trust\n"
	if owner.borrowed() {
		hba = "local all all peer map=service\n"
	}
	for name, text := range map[string]string{hbaName: hba, identName: "service root " + superuser + "\n"} {
		if err := writeAnew(d.file(name), text); err != nil {
			return fmt.Errorf("writing the server's access rules: %w", err)
		}
		if err := owner.own(d.file(name)); err != nil {
			return err
		}
	}
	return owner.own(string(d))
}

// writeAnew never writes through a link, which the server's account could have put in its folder.
func writeAnew(path, text string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func (d socketDir) file(name string) string { return filepath.Join(string(d), name) }

func (d socketDir) settings() []string {
	return []string{
		"--port=" + port,
		"--unix_socket_directories=" + string(d),
		"--unix_socket_permissions=0700",
		"--hba_file=" + d.file(hbaName),
		"--ident_file=" + d.file(identName),
	}
}

func (d socketDir) isOurs() bool { return strings.HasPrefix(filepath.Base(string(d)), socketPrefix) }

// listener is the id of the process that listens on the socket, or 0.
func (d socketDir) listener(ctx context.Context) (pid int) {
	if !d.isOurs() {
		return 0
	}
	conn, err := new(net.Dialer).DialUnix(context.WithoutCancel(ctx), "unix", nil, &net.UnixAddr{Name: d.file(socketName), Net: "unix"})
	if err != nil {
		return 0
	}
	defer func() { _ = conn.Close() }()
	raw, err := conn.SyscallConn()
	if err != nil || raw.Control(func(fd uintptr) { pid = peerPID(int(fd)) }) != nil {
		return 0
	}
	return pid
}

// remove deletes known names only, because the path may have been read from a file.
func (d socketDir) remove() {
	if !d.isOurs() {
		return
	}
	for _, name := range []string{socketName, socketName + ".lock", hbaName, identName, ""} {
		_ = os.Remove(d.file(name))
	}
}
