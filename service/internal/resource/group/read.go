package group

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

func read(ctx context.Context, from resource.Readers, needs *resource.Needs, into *resource.Facts) error {
	into.Groups = map[string]cluster.Group{}
	if len(needs.Groups) == 0 {
		return nil
	}
	groups, err := from.Groups.Groups(ctx, needs.Groups)
	for _, group := range groups {
		into.Groups[group.Name] = group
	}
	return err
}
