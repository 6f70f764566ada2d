package config

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

var (
	pemBlock   = regexp.MustCompile(`-----BEGIN `)
	serverName = matching(`^[\w.-]{1,253}$`, "a host's name with no port, such as kafka.example.com")
)

// TLS names the PEM files of a TLS client. The zero value trusts the system's authorities and shows no certificate.
type TLS struct {
	CAFile, CertFile, KeyFile string
	ServerName                string // if set, the name that servers' certificates must hold, in place of their host
}

// Load reads the files.
func (t TLS) Load() (*tls.Config, error) {
	loaded := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: t.ServerName}
	if t.CAFile != "" {
		authorities, err := ReadFile(t.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read tls.ca_file: %w", err)
		}
		if loaded.RootCAs = x509.NewCertPool(); !loaded.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("tls.ca_file %s holds no PEM certificate; export a JKS or PKCS12 store with keytool -exportcert -rfc", t.CAFile)
		}
	}
	if t.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("tls.cert_file and tls.key_file must be a PEM certificate and its unencrypted key: %w", err)
		}
		loaded.Certificates = []tls.Certificate{pair}
	}
	return loaded, nil
}

func readTLS(v value) TLS {
	var files TLS
	v.mapping(keys{
		"ca_file":     v.path().into(&files.CAFile),
		"cert_file":   v.path().into(&files.CertFile),
		"key_file":    v.path().into(&files.KeyFile),
		"server_name": serverName.into(&files.ServerName),
	})
	if (v.node.Get("cert_file") == nil) != (v.node.Get("key_file") == nil) {
		v.fail(`needs "cert_file" and "key_file" together; add the other`)
	}
	return files
}

// path is a file's name. A relative one starts at the config file, wherever the service is run from.
func (r *reader) path() scalar[string] {
	return scalar[string]{"the path of a file, not its content", func(text string) (string, error) {
		valid := isName(text) && len(text) < 1024 && !pemBlock.MatchString(text)
		if !filepath.IsAbs(text) {
			text = filepath.Join(r.folder, text)
		}
		return accept(text, valid)
	}}
}

// readOptionalTLS also takes true, for a server that the system's authorities vouch for.
func readOptionalTLS(v value) *TLS {
	if v.node.Kind != yamldoc.Scalar {
		return new(readTLS(v))
	}
	if on, _ := boolean.read(v); on {
		return &TLS{}
	}
	return nil
}

func readHTTPS(v value) *TLS {
	var files TLS
	v.mapping(keys{"cert_file": v.path().into(&files.CertFile), "key_file": v.path().into(&files.KeyFile)}, "cert_file", "key_file")
	return &files
}
