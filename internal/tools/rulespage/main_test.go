package main

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/service/rules"
)

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile("../../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(page), render(rules.Catalogue())); diff != "" {
		t.Errorf("docs/rules.md is out of date; run go generate ./docs/...\n%s", diff)
	}
}
