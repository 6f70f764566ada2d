package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

const marker = "BAD-TEXT-GOES-HERE"

var badTexts = []string{"a\x00b", "a\xff\xfeb", "a\x1b[2Jb\r\n\u202e", "a'; DROP TABLE changes; --%_\\", strings.Repeat("long", 4000)}

// withMarker returns a copy of a valid value for each place in it where the schema allows text, keys included.
func withMarker(schema *openapi3.Schema, valid any) (variants []any) {
	switch {
	case schema.Type.Is("string"):
		return []any{marker}
	case schema.Type.Is("array"):
		items, _ := valid.([]object)
		for _, item := range append(items, nil)[:max(1, len(items))] {
			for _, variant := range withMarker(schema.Items.Value, item) {
				variants = append(variants, []any{variant})
			}
		}
	case schema.Type.Is("object") && len(schema.Properties) == 0:
		return []any{object{marker: "1"}, object{"compression.type": marker}}
	}
	fields, _ := valid.(object)
	for name, property := range schema.Properties {
		for _, variant := range withMarker(property.Value, fields[name]) {
			changed := object{}
			maps.Copy(changed, fields)
			changed[name] = variant
			variants = append(variants, changed)
		}
	}
	return variants
}

// inJSON escapes what JSON must, and leaves invalid UTF-8 as it is.
func inJSON(text string) string {
	if strings.Contains(text, "\xff") {
		return text
	}
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

func TestBadTextInAnyFieldIsRefusedOrKeptAsText(t *testing.T) {
	if testing.Short() {
		t.Skip("hundreds of requests, which -short leaves out")
	}
	sendBadTexts(t, 1)
}

// sendBadTexts puts some of the bad texts into each field of each route. They take turns.
func sendBadTexts(t *testing.T, perField int) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: "rate_limit: 0"})
	kafka.Create("orders", 1, 1, nil)
	pending := s.Requester.Request(create("pending")).Change(202)
	valid := map[string]object{
		"createTopic":   {"name": "new", "replication_factor": 1},
		"approveChange": {"digest": pending.Digest},
		"createChange": {"operations": []object{
			create("new"), {"op": "reset_offsets", "group": "g", "topic": "orders", "to": "earliest"},
			{"op": "reset_connector_offsets", "connect_cluster": "c", "connector": "c", "to": "earliest"},
		}},
	}
	good := strings.NewReplacer("{cluster}", "main", "{topic}", "orders", "{id}", *pending.ID, "{", "", "}", "")
	sent := 0
	try := func(method, path, body string) {
		for range perField {
			text := badTexts[sent%len(badTexts)]
			reply := s.Admin.Do(method, strings.ReplaceAll(path, marker, url.QueryEscape(text)), strings.ReplaceAll(body, marker, inJSON(text)))
			if sent++; reply.Status >= 500 || strings.ContainsAny(reply.Body, "\x00\x1b\r") {
				t.Errorf("%s %s %.200s with %.20q: %d %.300q", method, path, body, text, reply.Status, reply.Body)
			}
		}
	}
	paths := apitest.Document(t).Paths.Map()
	for _, pattern := range slices.Sorted(maps.Keys(paths)) {
		item := paths[pattern]
		pattern, inAPI := strings.CutPrefix(pattern, apitest.Prefix)
		for method, op := range item.Operations() {
			if !inAPI {
				continue
			}
			query := "?format=text"
			if op.OperationID == "waitForChange" {
				query += "&wait=0s"
			}
			body, _ := json.Marshal(valid[op.OperationID])
			if valid[op.OperationID] == nil {
				body = nil
			}
			for _, p := range op.Parameters {
				switch p.Value.In {
				case "path":
					try(method, good.Replace(strings.Replace(pattern, "{"+p.Value.Name+"}", marker, 1))+query, string(body))
				case "query":
					try(method, good.Replace(pattern)+query+"&"+p.Value.Name+"="+marker, string(body))
				}
			}
			if op.RequestBody == nil {
				continue
			}
			for _, file := range []string{
				`{"topics": [{"name": "new", "replication_factor": 1, "owner": "` + marker + `"}]}`, `{"` + marker + `": 1}`,
				"config.storage.topic=a\noffset.storage.topic=b\nstatus.storage.topic=c\ngroup.id=" + marker,
			} {
				try(method, good.Replace(pattern)+query, file)
			}
			if media := op.RequestBody.Value.Content.Get("application/json"); media != nil {
				for _, variant := range withMarker(media.Schema.Value, valid[op.OperationID]) {
					body, _ := json.Marshal(variant)
					try(method, good.Replace(pattern)+query, string(body))
				}
			}
		}
	}
	for _, header := range []string{"Idempotency-Key", "X-Request-Id", "On-Behalf-Of", "On-Behalf-Of-Groups", "Accept", "Origin", "Authorization"} {
		for _, text := range []string{badTexts[1], badTexts[3], badTexts[4]} {
			if reply := s.Admin.With(header, text).Request(create("new")); reply.Status >= 500 {
				t.Errorf("%s: %.20q: %d %s", header, text, reply.Status, reply.Body)
			}
		}
	}
	if sent < 200*perField {
		t.Errorf("only %d requests were made from the document", sent)
	}
	for _, list := range []string{"/changes", "/history", "/tokens"} {
		apitest.Lacks(t, s.Admin.Get(fmt.Sprint(list, "?limit=1000&format=text")).Want(200).Body, "\x1b", "\r", "\u202e")
	}
	apitest.Lacks(t, s.Log(), "\x1b", `"level":"ERROR"`)
	apitest.Contains(t, s.Admin.Get("/history/verify").Want(200).Body, `"ok":true`)
}
