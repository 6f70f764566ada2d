package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestConnectPathsStartAtTheConfigFile(t *testing.T) {
	folder := t.TempDir()
	text := minimal + `    connect:
      - name: etl
        url: https://connect:8083/
        username: gate
        password: ${ALICE_TOKEN}
        tls: {ca_file: tls/ca.pem, cert_file: /etc/gate.pem, key_file: ../gate.key}
        group_id: etl workers
        config_topic: c
        offset_topic: o
        status_topic: s
        worker_config: worker.properties
`
	got, err := parse(filepath.Join(folder, "c.yaml"), []byte(text), environment)
	if err != nil {
		t.Fatal(err)
	}
	want := []Connect{{
		Name: "etl", URL: "https://connect:8083", Username: "gate", Password: "hunter2", GroupID: "etl workers", ConfigTopic: "c", OffsetTopic: "o", StatusTopic: "s",
		TLS:          TLS{CAFile: filepath.Join(folder, "tls/ca.pem"), CertFile: "/etc/gate.pem", KeyFile: filepath.Join(folder, "../gate.key")},
		WorkerConfig: filepath.Join(folder, "worker.properties"),
	}}
	if diff := cmp.Diff(want, got.Clusters[0].Connect); diff != "" {
		t.Error(diff)
	}
}

func TestConnectFaults(t *testing.T) {
	for entries, want := range map[string]string{
		`{name: a}`:                                                       "has only a name",
		`{url: "http://c"}`:                                               `lacks the key "name"`,
		`{name: a, url: "c:8083"}`:                                        "url must be one URL",
		`{name: a, url: "http://u:hunter2@c"}`:                            `a login goes in "username"`,
		`{name: a, url: "http://c,d"}`:                                    "url must be one URL",
		`{name: a, url: "http://c", password: hunter2}`:                   "together",
		`{name: a, url: "http://c", username: u, password: a,hunter2}`:    "has an unknown key",
		`{name: a, group_id: g, username: u, password: hunter2}`:          `no "url"`,
		`{name: a, url: "http://c", tls: {ca_file: a}}`:                   "only an https:// url",
		`{name: a, url: "https://c", tls: {cert_file: a}}`:                `"cert_file" and "key_file" together`,
		`{name: a, url: "https://c", tls: {ca_file: -----BEGIN hunter2}}`: "not its content",
		`{name: a, offsets_topic: o}`:                                     `did you mean "offset_topic"?`,
		`{name: a, offset_topic: o, status_topic: o}`:                     "names one topic twice",
		`{name: a, offset_topic: "o o"}`:                                  "the topic name",
		`{name: a, group_id: g}, {name: b, group_id: g}`:                  "the same group_id",
		`{name: a, group_id: g}, {name: a, group_id: h}`:                  "the same name",
	} {
		_, err := parse("c.yaml", []byte(minimal+"    connect: ["+entries+"]"), environment)
		if err == nil || !strings.HasPrefix(err.Error(), "c.yaml:4: ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", entries, err, want)
		}
	}
}

func TestUnusableTLSFilesAreNamed(t *testing.T) {
	store := filepath.Join(t.TempDir(), "store.jks")
	if err := os.WriteFile(store, []byte("\xfe\xed\xfe\xed"), 0o600); err != nil {
		t.Fatal(err)
	}
	for files, want := range map[TLS]string{
		{CAFile: store + "x"}:             "cannot read tls.ca_file",
		{CAFile: store}:                   "keytool",
		{CertFile: store, KeyFile: store}: "must be a PEM certificate",
	} {
		if _, err := files.Load(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", files, err, want)
		}
	}
}
