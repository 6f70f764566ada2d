package localdb

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// account is who PostgreSQL runs as: the current user, or a borrowed one, since it refuses root.
type account struct {
	credential *syscall.Credential
}

// accountFor keeps to the owner of an existing database.
func accountFor(data string) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	info, err := os.Stat(filepath.Join(data, "PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		return unprivileged("postgres", "nobody")
	}
	if err != nil {
		return account{}, err
	}
	uid, gid := ownerOf(info)
	if uid == 0 {
		return account{}, fmt.Errorf("%q belongs to root, and PostgreSQL refuses to run as root; hand it over with: chown -R nobody %q", data, data)
	}
	return account{&syscall.Credential{Uid: uid, Gid: gid}}, nil
}

func unprivileged(names ...string) (account, error) {
	for _, name := range names {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		// Signed, because nobody is -2 on macOS.
		uid, uidErr := strconv.ParseInt(u.Uid, 10, 64)
		gid, gidErr := strconv.ParseInt(u.Gid, 10, 64)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil
		}
	}
	return account{}, fmt.Errorf("PostgreSQL refuses to run as root and none of the users %v exists; run as an ordinary user, or set DATABASE_URL", names)
}

func ownerOf(info fs.FileInfo) (uid, gid uint32) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Uid, stat.Gid
	}
	return 0, 0
}

func (a account) borrowed() bool { return a.credential != nil }

func (a account) own(path string) error {
	if !a.borrowed() {
		return nil
	}
	if err := os.Lchown(path, int(a.credential.Uid), int(a.credential.Gid)); err != nil {
		return fmt.Errorf("PostgreSQL refuses to run as root, and its files cannot be given to another user (%w); run as an ordinary user, or set DATABASE_URL", err)
	}
	return nil
}

// canEnter goes by mode bits, along both the path as written and the one its links lead to.
func (a account) canEnter(dir string) bool {
	if !a.borrowed() {
		return true
	}
	resolved, err := filepath.EvalSymlinks(dir)
	return err == nil && a.canWalk(dir) && a.canWalk(resolved)
}

func (a account) canWalk(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return false
	}
	search := fs.FileMode(0o001)
	if uid, gid := ownerOf(info); uid == a.credential.Uid {
		search = 0o100
	} else if gid == a.credential.Gid {
		search = 0o010
	}
	parent := filepath.Dir(dir)
	return info.Mode()&search != 0 && (parent == dir || a.canWalk(parent))
}
