package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestCORSIsForListedOriginsOnly(t *testing.T) {
	const portal = "https://portal.example.com"
	listed, _, _ := onSimulated(t, apitest.Options{Config: "cors: {origins: [" + portal + "]}"})
	o := listed.Options
	o.Config = ""
	for _, c := range []struct {
		service      *apitest.Service
		origin, want string
	}{{listed, portal, portal}, {listed, portal + ".example.org", ""}, {listed, "null", ""}, {apitest.Start(t, o), portal, ""}} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodOptions, c.service.URL+apitest.Prefix+topics, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Header = http.Header{"Origin": {c.origin}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"authorization,content-type,idempotency-key"}}
		preflight, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		preflight.Body.Close()
		for _, header := range []http.Header{preflight.Header, c.service.As("nobody").With("Origin", c.origin).Get("/me").Want(401).Header} {
			apitest.Equal(t, "the origin allowed for "+c.origin, header.Get("Access-Control-Allow-Origin"), c.want)
		}
	}
}

func TestTheRateLimitIsForEachSubject(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Config: "rate_limit: 2"})
	var limited apitest.Reply
	testenv.Eventually(t, "a refusal", func() bool {
		replies := atOnce(8, func(int) apitest.Reply { return s.Viewer.Get("/me") })
		limited = slices.MaxFunc(replies, func(a, b apitest.Reply) int { return a.Status - b.Status })
		return limited.Status != 200
	})
	limited.Problem(429, "rate-limited", "victor", "more than 2")
	apitest.Equal(t, "Retry-After", limited.Header.Get("Retry-After"), "1")
	s.Admin.Get("/me").Want(200)
	s.Viewer.AtRoot().Get("/readyz").Want(200)
}

func TestAProxyMayStripThePathPrefixOrLeaveIt(t *testing.T) {
	for _, base := range []string{"/tools/topics", "/api"} {
		t.Run(base, func(t *testing.T) {
			s, _, _ := onSimulated(t, apitest.Options{Config: "public_url: https://example.com" + base + "/"})
			c := s.Requester.Request(create("prefixed")).Change(202)
			apitest.Equal(t, "the change's URL", *c.URL, "https://example.com"+base+"/api/v1"+apitest.Path(c))

			root := s.Admin.AtRoot()
			for _, path := range []string{"/readyz", "/docs", "/docs/start.js", "/openapi.json", "/metrics"} {
				root.Get(path).Want(200)
				root.Get(base + path).Want(200)
			}
			for _, path := range []string{"/", base, base + "/"} {
				apitest.Equal(t, "where "+path+" leads", root.Get(path).Want(302).Header.Get("Location"), base+"/docs")
			}
			left := apitest.NewClient(t, s.URL+base, apitest.Token(apitest.Approver))
			apitest.Equal(t, "the state", left.Approve(c).Change(200).State, "applied")
			left.Get(apitest.Main+"/consumer-groups/a%2Fb").Problem(404, "group-not-found", "a/b")
		})
	}
}

func selfSigned(t *testing.T, serial int64) (cert, key []byte) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{SerialNumber: big.NewInt(serial), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	key, _ = x509.MarshalPKCS8PrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func TestHTTPSTakesUpARenewedCertificate(t *testing.T) {
	dir, trusted, written := t.TempDir(), x509.NewCertPool(), time.Now()
	write := func(name string, content []byte) {
		trusted.AppendCertsFromPEM(content)
		written = written.Add(time.Hour)
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil || os.Chtimes(filepath.Join(dir, name), written, written) != nil {
			t.Fatal(err)
		}
	}
	cert, key := selfSigned(t, 1)
	write("cert", cert)
	write("key", key)
	s, _, _ := onSimulated(t, apitest.Options{Config: fmt.Sprintf("tls: {cert_file: %s/cert, key_file: %[1]s/key}", dir)})
	serial := func() int64 {
		client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}}
		response, err := client.Get(s.URL + "/readyz")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.TLS.PeerCertificates[0].SerialNumber.Int64()
	}
	apitest.Equal(t, "the first certificate", serial(), 1)
	cert, key = selfSigned(t, 2)
	write("cert", cert)
	apitest.Equal(t, "the certificate halfway through a renewal", serial(), 1)
	apitest.Contains(t, s.Log(), "keeping the one before")
	write("key", make([]byte, len(key)))
	apitest.Equal(t, "the certificate while the key cannot be used", serial(), 1)
	written = written.Add(-time.Hour) // mended in a way that does not show, as by chown
	write("key", key)
	apitest.Equal(t, "the renewed certificate", serial(), 2)
}

func TestLargeBodiesFromOneHTTPSClientAllArrive(t *testing.T) {
	cert, key := selfSigned(t, 1)
	s, _, _ := onSimulated(t, apitest.Options{Config: fmt.Sprintf("tls: {cert_file: %s, key_file: %s}",
		apitest.WriteFile(t, "cert", string(cert)), apitest.WriteFile(t, "key", string(key)))})
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(cert)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true}}
	defer client.CloseIdleConnections()
	post := func(padding int) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+apitest.Prefix+"/tokens", strings.NewReader("{}"+strings.Repeat(" ", padding)))
		request.Header.Set("Authorization", "Bearer "+apitest.Token(apitest.Viewer))
		response, err := client.Do(request)
		if err != nil {
			t.Error(err)
			return
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusCreated {
			t.Errorf("got %s over %s", response.Status, response.Proto)
		}
	}
	post(0) // opens the connection that a client of HTTP/2 would share
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { post(2 << 20) })
	}
	calls.Wait()
}

func TestAWaitingLargeRequestHoldsUpNoOther(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	const callers = 4
	done := make(chan []apitest.Reply)
	go func() {
		done <- atOnce(callers, func(i int) apitest.Reply {
			return s.Requester.Post(topics+"?wait=2m", fmt.Sprintf(`{"name": "large-%d", "replication_factor": 1}%s`, i, strings.Repeat(" ", 300<<10)))
		})
	}()
	testenv.Eventually(t, "every request to be filed", func() bool { return len(s.Admin.Changes("state=pending")) == callers })
	for _, c := range s.Admin.Changes("state=pending") {
		s.Approver.ApproveOnly(wire.Change{ChangeSummary: c})
	}
	for _, reply := range <-done {
		reply.Want(200)
	}
}

// sendRaw writes the start of a request, and returns all that comes back before the service closes the connection.
func sendRaw(t *testing.T, s *apitest.Service, start string) string {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Error(err)
		return ""
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(2 * time.Minute))
	_, _ = io.WriteString(conn, start)
	answer, err := io.ReadAll(conn)
	if os.IsTimeout(err) {
		t.Errorf("the service kept the connection open after %q", start)
	}
	return string(answer)
}

func postHead(subject string, length int) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", apitest.Prefix+topics, apitest.Token(subject), length)
}

func TestABodyDeclaredTooLargeIsRefusedUnread(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	apitest.Contains(t, sendRaw(t, s, postHead(apitest.Admin, 1<<40)), "413", "body-too-large")
}
