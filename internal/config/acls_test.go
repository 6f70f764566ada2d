package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/acl"
)

func TestACLsAreDeclared(t *testing.T) {
	for text, want := range map[string]acl.Settings{
		"":                      {},
		"{super_users: }":       {},
		"{super_users: []}":     {SuperUsers: []string{}},
		"{principal: User:app}": {Principal: "User:app"},
		"{allow_everyone_if_no_acl_found: false}":          {AllowEveryone: new(false)},
		`{allow_everyone_if_no_acl_found: "${YES}"}`:       {AllowEveryone: new(true)},
		"{super_users: [User:a, User:b]}":                  {SuperUsers: []string{"User:a", "User:b"}},
		`{broker_principals: "User:CN=kafka,O=Example"}`:   {Brokers: []string{"User:CN=kafka,O=Example"}},
		`{broker_principals: ["User:CN=*.kafka.example"]}`: {Brokers: []string{"User:CN=*.kafka.example"}},
	} {
		got, err := load(t, minimal+"    acls: "+text+"\n")
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if diff := cmp.Diff(want, got.Clusters[0].ACLs); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestMistakesInACLsNameTheWayOut(t *testing.T) {
	for text, want := range map[string]string{
		"true":                                    "must hold key: value pairs",
		"{principal: topicgate}":                  `write "User:topicgate"`,
		"{principal: user:topicgate}":             `write "User:topicgate"`,
		"{principal: }":                           "has no value",
		"{principal: [User:a, User:b]}":           "not a list",
		`{principal: "User: topicgate"}`:          "a space at one end",
		"{super_users: [User: admin]}":            "in quotes",
		`{super_users: "User:*"}`:                 "name each one",
		`{super_users: "User:a;User:b"}`:          "as a list",
		`{super_users: "User:a; User:b"}`:         "as a list",
		`{super_users: "User:a,User:b"}`:          "as a list",
		`{super_users: "User:a User:b"}`:          "as a list",
		`{super_users: "User:a;"}`:                "as a list",
		"{super_users: [User:CN=kafka,O=Shop]}":   "in quotes",
		"{super.users: [User:a]}":                 "super_users",
		"{allow.everyone.if.no.acl.found: true}":  "allow_everyone_if_no_acl_found",
		"{allow_everyone_if_no_acl_found: maybe}": "true or false",
	} {
		_, err := load(t, minimal+"    acls: "+text+"\n")
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "c.yaml:4") {
			t.Errorf("%s gave %v, want an error on line 4 with %q", text, err, want)
		}
	}
}
