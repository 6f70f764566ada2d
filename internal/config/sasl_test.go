package config

import (
	"strings"
	"testing"
)

func TestFaultsOfKafkaAccess(t *testing.T) {
	const oauth = "sasl: {mechanism: oauthbearer, client_id: a, client_secret: hunter2, "
	for keys, want := range map[string]string{
		"sasl: {username: a, password: hunter2}":                                        `lacks the key "mechanism"`,
		"sasl: hunter2":                                                                 `lacks the key "mechanism"`,
		"sasl: {mechanism: plain, username: a}":                                         `lacks the key "password"`,
		"sasl: {mechanism: plain, username: a, password: x,hunter2}":                    "put a value with a comma in quotes",
		"sasl: {mechanism: plain, username: a, password_file: hunter2}":                 "names a file that cannot be read",
		"sasl: {mechanism: plain, username: a, password: hunter2, region: x}":           "unknown key",
		oauth + "token_url: 'http://login.example.com'}":                                "must be an https:// URL",
		oauth + "token_url: 'https://a.example.com', extensions: {auth: x}}":            "the name of an extension",
		oauth + "token_url: 'https://a.example.com', extensions: {a: \"x\\x01y\"}}":     "printable ASCII",
		"sasl: {mechanism: aws-msk-iam, region: Ireland}":                               "an AWS region",
		"sasl: {mechanism: aws-msk-iam, region: eu-west-1, access_key_id: a}":           `lacks the key "secret_access_key"`,
		"sasl: {mechanism: AWS_MSK_IAM, region: eu-west-1, secret_access_key: hunter2}": `lacks the key "access_key_id"`,
		"tls: {cert_file: a.pem}":                                                       `"cert_file" and "key_file" together`,
		"tls: {server_name: 'kafka:9093'}":                                              "with no port",
		"tls: maybe":                                                                    "true or false",
	} {
		_, err := parse("topicgate.yaml", []byte("clusters:\n- name: a\n  brokers: [127.0.0.1:1]\n  "+keys), nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s and no secret", keys, err, want)
		}
	}
}
