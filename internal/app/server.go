package app

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const drainTimeout = 15 * time.Second

// listen opens the port and sets the URL. The server answers once it is given to serve.
func (a *App) listen(ctx context.Context, o Options) (*http.Server, net.Listener, error) {
	server := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
	}
	// Over HTTP/2, large bodies that wait their turn fill the connection's window, and starve those being read.
	server.Protocols = new(http.Protocols)
	server.Protocols.SetHTTP1(true)
	scheme := "http"
	if o.Config.HTTPS != nil {
		certificate, err := loadCertificate(*o.Config.HTTPS, o.Log)
		if err != nil {
			return nil, nil, err
		}
		scheme, server.TLSConfig = "https", &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: certificate.current}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Config.Listen)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot listen on %s: %w; choose another address with --listen", o.Config.Listen, err)
	}
	a.onStop(func() { _ = listener.Close() })
	a.URL = scheme + "://" + listener.Addr().String()
	return server, listener, nil
}

// serve answers until Stop, which calls drain and then lets the requests under way finish.
func (a *App) serve(server *http.Server, listener net.Listener, drain func()) {
	go func() {
		var err error
		if server.TLSConfig == nil {
			err = server.Serve(listener)
		} else {
			err = server.ServeTLS(listener, "", "")
		}
		if !errors.Is(err, http.ErrServerClosed) {
			a.failed <- err
		}
	}()
	a.onStop(func() {
		drain()
		ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	})
}
