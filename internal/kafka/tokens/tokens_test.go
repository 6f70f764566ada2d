package tokens

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
)

func want(t *testing.T, c *Cache, phrase string) {
	t.Helper()
	token, err := c.Token(t.Context())
	if got := fmt.Sprint(token, " ", err); !strings.Contains(got, phrase) || strings.Contains(got, "hunter2") {
		t.Errorf("got %s, want %s and no secret", got, phrase)
	}
}

func TestCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fetches int
		var failure error
		delay := time.Second
		c := &Cache{issuer: "the issuer", fetch: func(context.Context) (string, time.Time, error) {
			time.Sleep(delay)
			fetches++
			return fmt.Sprint("token-", fetches), time.Now().Add(time.Hour), failure
		}}
		var callers sync.WaitGroup
		for range 10 {
			callers.Go(func() { want(t, c, "token-1 ") })
		}
		callers.Wait()
		time.Sleep(29 * time.Minute)
		want(t, c, "token-1 ")
		time.Sleep(time.Minute)
		want(t, c, "token-2 ")

		c.Refused()
		want(t, c, "token-2 ")
		time.Sleep(restAfterRefusal)
		want(t, c, "token-3 ")

		failure = errors.New("down")
		time.Sleep(59 * time.Minute)
		want(t, c, "token-3 ")
		time.Sleep(time.Minute)
		want(t, c, "down")
		want(t, c, "down")
		if fetches != 5 {
			t.Errorf("%d fetches, want 5: a failure is not tried again at once", fetches)
		}

		failure, delay = nil, 2*waitLimit
		time.Sleep(restAfterFailure)
		want(t, c, "no answer from the issuer")
		time.Sleep(waitLimit + time.Second)
		want(t, c, "token-6 ")
	})
}

func TestClientCredentials(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/token", http.StatusTemporaryRedirect)
		case "/echo":
			http.Error(w, `{"error": "hunter2"}`, http.StatusBadRequest)
		case "/page":
			fmt.Fprint(w, "<html>hunter2")
		default:
			fmt.Fprintf(w, `{"access_token": "%s for %s"}`, r.PostFormValue("scope"), r.PostFormValue("audience"))
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(server.Certificate())
	at := func(path string, trust *tls.Config) *Cache {
		return ForClient(Client{TokenURL: server.URL + path + "?key=hunter2", ID: "id", Secret: "hunter2", Scopes: []string{"a", "b"}, Audience: "kafka", TLS: trust})
	}
	want(t, at("/token", trust), "a b for kafka")
	want(t, at("/token", nil), "sasl.token_ca_file")
	want(t, at("/moved", trust), "status 307")
	want(t, at("/echo", trust), "status 400;")
	want(t, at("/page", trust), "holds no access token")
}

func TestMSKTokenIsAPresignedURL(t *testing.T) {
	token, err := ForMSKKey("eu-west-1", "AKIDMADEUP", "hunter2", "made-up-session").Token(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	text, _ := base64.RawURLEncoding.DecodeString(token)
	signed, err := url.Parse(string(text))
	if err != nil || signed.Host != "kafka.eu-west-1.amazonaws.com" || strings.Contains(string(text), "hunter2") {
		t.Fatalf("got %s, %v", text, err)
	}
	query := signed.Query()
	for key, value := range map[string]string{
		"Action":               "kafka-cluster:Connect",
		"X-Amz-Credential":     fmt.Sprintf("AKIDMADEUP/%.8s/eu-west-1/kafka-cluster/aws4_request", query.Get("X-Amz-Date")),
		"X-Amz-Security-Token": "made-up-session",
	} {
		if got := query.Get(key); got != value {
			t.Errorf("%s is %q, want %q", key, got, value)
		}
	}
	if len(query.Get("X-Amz-Signature")) != 64 {
		t.Errorf("%s is not signed", text)
	}
}

func TestWhatACredentialProcessPrintsIsNotRepeated(t *testing.T) {
	cache := forMSK("eu-west-1", func(context.Context) (aws.CredentialsProvider, error) {
		return aws.NewCredentialsCache(processcreds.NewProvider(`echo 'Refreshing... {"SecretAccessKey": "hunter2"}'`)), nil
	})
	cache.renew()
	want(t, cache, "credential_process")
}
