package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

// Without kept connections, a restarted worker is never asked over one that its last process had.
var httpClient = &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

// call sends body and decodes the reply into reply, both as JSON and unless nil.
func call(ctx context.Context, method, url, token string, body, reply any) (err error) {
	var sent []byte
	if body != nil {
		if sent, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(sent))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, url, response.Status, text)
	case reply == nil:
		return nil
	default:
		return json.Unmarshal(text, reply)
	}
}

func (s *Sandbox) serviceURL() string { return "http://" + s.listen }
func (s *Sandbox) clusterURL() string { return s.serviceURL() + "/api/v1/clusters/default" }

// awaitService has Topicgate read the cluster afresh, until it reports a finding with this code, if one is given.
// A real incident is older than Topicgate's last refresh by the time that someone is woken.
func (s *Sandbox) awaitService(ctx context.Context, code string) error {
	return untilNil(ctx, "Topicgate to see the incident", func(ctx context.Context) error {
		if err := call(ctx, http.MethodGet, s.clusterURL()+"/consumer-groups?fresh=true", s.token, nil, nil); err != nil {
			return err
		}
		var findings struct{ Items []struct{ Code string } }
		err := call(ctx, http.MethodGet, s.clusterURL()+"/findings?fresh=true", s.token, nil, &findings)
		if err != nil || code == "" {
			return err
		}
		for _, finding := range findings.Items {
			if finding.Code == code {
				return nil
			}
		}
		return fmt.Errorf("it has no finding %s", code)
	})
}

// applyChange asks Topicgate for an operation as one person, and approves it as the other.
func (s *Sandbox) applyChange(ctx context.Context, reason string, operation map[string]any) error {
	var change struct{ URL, Digest string }
	request := map[string]any{"reason": reason, "operations": []any{operation}}
	if err := call(ctx, http.MethodPost, s.clusterURL()+"/changes", s.token, request, &change); err != nil {
		return err
	}
	if err := call(ctx, http.MethodPost, change.URL+"/approve", s.approverToken, map[string]string{"digest": change.Digest}, nil); err != nil {
		return err
	}
	return call(ctx, http.MethodGet, change.URL+"/wait?wait=1m", s.token, nil, nil)
}
