package secured

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// identity is a certificate and its key.
type identity struct {
	certificate                        *x509.Certificate
	key                                *ecdsa.PrivateKey
	certPEM, keyPEM, certFile, keyFile string
}

// issue makes a certificate for 127.0.0.1 and kafka.test, or with no authority, an authority.
func issue(t *testing.T, name string, authority *identity) *identity {
	t.Helper()
	id := &identity{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)}
	id.certificate = &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, DNSNames: []string{"kafka.test"}, BasicConstraintsValid: true, IsCA: authority == nil,
	}
	if authority == nil {
		authority = id
	}
	der := must(x509.CreateCertificate(rand.Reader, id.certificate, authority.certificate, id.key.Public(), authority.key))(t)
	id.certificate = must(x509.ParseCertificate(der))(t)
	id.certPEM = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	id.keyPEM = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(id.key))(t)}))
	id.certFile, id.keyFile = apitest.WriteFile(t, "cert.pem", id.certPEM), apitest.WriteFile(t, "key.pem", id.keyPEM)
	return id
}
