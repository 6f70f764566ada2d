package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func withAuthKey(line string) string {
	return minimal + "auth:\n  grants: [{to: a, role: admin}]\n  " + line + "\n"
}

func TestBackstageSettings(t *testing.T) {
	for section, want := range map[string]Backstage{
		`{url: "https://b.example.com/"}`: {
			URL: "https://b.example.com", Issuer: "https://b.example.com/api/auth", PluginID: "kafka-topics",
			Plugins: []string{"catalog", "scaffolder"}, DefaultOwner: "group:default/unowned",
		},
		`{url: "http://localhost:7007", issuer: "https://b/api/auth", plugin_id: topics, plugins: [], default_owner: Platform}`: {
			URL: "http://localhost:7007", Issuer: "https://b/api/auth", PluginID: "topics", DefaultOwner: "group:default/platform",
		},
	} {
		got, err := load(t, withAuthKey("backstage: "+section))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, *got.Auth.Backstage); diff != "" || got.DefaultOwner() != want.DefaultOwner {
			t.Errorf("%s (-want +got):\n%s", section, diff)
		}
	}
}

func TestFaultsInIdentitySettings(t *testing.T) {
	const token = "\n  tokens: [{subject: a, token: t}]"
	for line, want := range map[string]string{
		`oidc: [{issuer: "http://login.example.com", audience: a}]`:                              "loopback only",
		`oidc: [{issuer: "https://a:hunter2@example.com", audience: a}]`:                         "no password",
		`oidc: [{issuer: "https://example.com"}]`:                                                `lacks the key "audience"`,
		`oidc: [{issuer: "https://a", audience: a, service_prefix: ci}]`:                         "service:github:",
		`oidc: [{issuer: "https://a", audience: a, service_prefix: "service:"}]`:                 "service:github:",
		`oidc: [{issuer: "https://a", audience: api, client_id: web}]`:                           "subject_claim",
		`oidc: [{issuer: "https://a", audience: a, client_secret: hunter2}]`:                     `no "client_id"`,
		`oidc: [{issuer: "https://a", audience: a, client_id: a, service_prefix: "service:a:"}]`: "programs do not sign in",
		`backstage: {url: "http://backstage:7007"}`:                                              "loopback only",
		`backstage: {url: "https://b", plugins: [../auth]}`:                                      "plugin's id",
		`backstage: {url: "https://b", default_owner: Our Team}`:                                 "group:default/platform",
		`people: {a: [x], b: [X]}` + token:                                                       "both a and b",
		`people: {a: ["service:ci"]}` + token:                                                    "could approve",
		`people: {"group:a": [x]}` + token:                                                       "a person's name",
	} {
		_, err := load(t, withAuthKey(line))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "c.yaml:6:") || !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s\n got: %s\nwant: %s", line, got, want)
		}
	}
}

func TestSignInSettings(t *testing.T) {
	got, err := load(t, "console: false\nsign_in_lifetime: 1h\n"+withAuthKey(
		`oidc: [{issuer: "https://a", audience: api, client_id: web, client_secret: hunter2, subject_claim: email, scopes: "email groups"}]`))
	if err != nil {
		t.Fatal(err)
	}
	want := OIDC{
		Issuer:       "https://a",
		Audience:     "api",
		SubjectClaim: "email",
		GroupsClaim:  "groups",
		ClientID:     "web",
		ClientSecret: "hunter2",
		Scopes:       []string{"email", "groups"},
	}
	if diff := cmp.Diff([]OIDC{want}, got.Auth.OIDC); diff != "" || got.Console || got.SignInLifetime.Hours() != 1 {
		t.Errorf("console %v, lifetime %v (-want +got):\n%s", got.Console, got.SignInLifetime, diff)
	}
}
