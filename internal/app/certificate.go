package app

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/topicgate/topicgate/internal/config"
)

// certificate is the server's, read again when its files change.
type certificate struct {
	files config.TLS
	log   *slog.Logger

	mu             sync.Mutex
	version, tried string // of the files that pair is from, and of those last seen
	pair           *tls.Certificate
}

func loadCertificate(files config.TLS, log *slog.Logger) (*certificate, error) {
	c := &certificate{files: files, log: log}
	return c, c.reload()
}

// current keeps the last good pair through a renewal that has replaced only one of the files.
func (c *certificate) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	tried := c.tried
	if err := c.reload(); err != nil && c.tried != tried {
		c.log.Warn("the certificate's files have changed and cannot be used; keeping the one before", "error", err)
	}
	return c.pair, nil
}

func (c *certificate) reload() error {
	// Files that failed are tried again: a new owner, say, does not show in their version.
	if c.tried = fileVersion(c.files.CertFile) + " " + fileVersion(c.files.KeyFile); c.tried == c.version {
		return nil
	}
	loaded, err := c.files.Load()
	if err == nil {
		c.pair, c.version = &loaded.Certificates[0], c.tried
	}
	return err
}

// fileVersion follows links, which is how Kubernetes replaces a secret.
func fileVersion(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "missing"
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size(), info.Mode())
}
