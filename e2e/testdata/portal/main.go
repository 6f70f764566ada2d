// Command portal drives a change through the client that oapi-codegen writes into ./topicgate.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"

	"portal/topicgate"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func as(token string) *topicgate.ClientWithResponses {
	return must(topicgate.NewClientWithResponses(os.Getenv("TOPICGATE_URL"), topicgate.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("Authorization", "Bearer "+token)
		return nil
	})))
}

func main() {
	ctx, requester, approver := context.Background(), as(os.Getenv("TOPICGATE_TOKEN")), as(os.Getenv("TOPICGATE_APPROVER_TOKEN"))
	request := topicgate.CreateTopicRequest{Name: os.Args[1], Partitions: new(int32(2)), Configs: &map[string]string{"retention.ms": "30d"}}
	change := must(requester.CreateTopicWithResponse(ctx, "main", &topicgate.CreateTopicParams{IdempotencyKey: new("form-1")}, request)).JSON202
	fmt.Println("requested:", change.State)

	approval := topicgate.ApproveRequest{Digest: change.Digest, Wait: new("60s")}
	fmt.Println("own approval:", must(requester.ApproveChangeWithResponse(ctx, *change.Id, nil, approval)).ApplicationproblemJSONDefault.Code)
	fmt.Println("approved:", must(approver.ApproveChangeWithResponse(ctx, *change.Id, nil, approval)).JSON200.State)

	for _, event := range must(requester.ListHistoryWithResponse(ctx, &topicgate.ListHistoryParams{ChangeId: change.Id, After: new(int64(0))})).JSON200.Items {
		fmt.Println("event:", event.Type)
	}
}
