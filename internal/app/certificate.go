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

	mu      sync.Mutex
	version string
	pair    *tls.Certificate
}

func loadCertificate(files config.TLS, log *slog.Logger) (*certificate, error) {
	c := &certificate{files: files, log: log}
	return c, c.reload()
}

// current keeps the last good pair through a renewal that has replaced only one of the files.
func (c *certificate) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.reload(); err != nil {
		c.log.Warn("the certificate's files have changed and cannot be used; keeping the one before", "error", err)
	}
	return c.pair, nil
}

func (c *certificate) reload() error {
	version := fileVersion(c.files.CertFile) + " " + fileVersion(c.files.KeyFile)
	if version == c.version {
		return nil
	}
	c.version = version
	loaded, err := c.files.Load()
	if err == nil {
		c.pair = &loaded.Certificates[0]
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
