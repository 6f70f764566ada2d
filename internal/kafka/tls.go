package kafka

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
)

// encrypted is a TLS connection.
type encrypted struct {
	*tls.Conn
	showsCertificate bool
	wasAsked         bool // for a client certificate
	accepted         bool // the broker has sent data
}

// encrypt shakes hands. The caller bounds the wait, by closing the socket.
func encrypt(socket net.Conn, settings *tls.Config, address string) (net.Conn, error) {
	settings = settings.Clone()
	if settings.ServerName == "" {
		settings.ServerName, _, _ = net.SplitHostPort(address)
	}
	c := &encrypted{Conn: tls.Client(socket, settings), showsCertificate: len(settings.Certificates) > 0}
	settings.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		if c.wasAsked = true; c.showsCertificate {
			return &settings.Certificates[0], nil
		}
		return new(tls.Certificate), nil
	}
	if err := c.Handshake(); err != nil {
		return nil, c.explainHandshake(err)
	}
	return c, nil
}

func (c *encrypted) explainHandshake(err error) error {
	if unknown, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return accessFailure("its certificate is signed by an unknown authority, %.200q; put that authority's certificate in tls.ca_file", unknown.Cert.Issuer.String())
	}
	if name, ok := errors.AsType[x509.HostnameError](err); ok {
		return accessFailure("its certificate is for another host (%.300q); use a name that it lists, or set tls.server_name", name.Error())
	}
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return accessFailure("its certificate is not valid (%.300q); check the certificate, tls.ca_file and this machine's clock", invalid.Err.Error())
	}
	if c.wasAsked {
		return c.explain(err)
	}
	if _, foreign := errors.AsType[tls.RecordHeaderError](err); foreign || hungUp(err) {
		return accessFailure(`it broke off the TLS handshake, as a plaintext listener does; check the port, or remove "tls" from the cluster's config`)
	}
	return accessFailure("the TLS handshake failed: %s; the listener must offer TLS 1.2 or later", plainly(err))
}

// explain recognises a refused client certificate. Under TLS 1.3 that shows only after the handshake.
func (c *encrypted) explain(err error) error {
	op, ok := errors.AsType[*net.OpError](err)
	alert := ok && op.Op == "remote error"
	switch {
	case c.accepted || !c.wasAsked || !alert && !hungUp(err):
		return err
	case c.showsCertificate:
		return accessFailure("it refused the client certificate; check that tls.cert_file is in date, holds its whole chain and is from an authority that the broker trusts")
	}
	return accessFailure("it asks for a client certificate; add tls.cert_file and tls.key_file")
}

func (c *encrypted) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.accepted = c.accepted || n > 0
	return n, c.explain(err)
}

func (c *encrypted) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	return n, c.explain(err)
}

// Close says no farewell, which could block, and would follow bytes that must be discarded.
func (c *encrypted) Close() error { return c.NetConn().Close() }
