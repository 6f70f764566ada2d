package store

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
)

// This file holds the open findings that have a Resource, such as those on connectors.

func (tx *Tx) saveResourceFindings(ctx context.Context, cluster string, opened, resolved []change.Finding) error {
	if len(resolved) > 0 {
		_, err := tx.exec(ctx, `DELETE FROM open_resource_findings WHERE cluster = $1 AND key = ANY($2)`, cluster, hashedKeys(resolved))
		if err != nil {
			return err
		}
	}
	if len(opened) == 0 {
		return nil
	}
	stored := slices.Clone(opened)
	for i := range stored {
		stored[i].Fix = nil // the stored finding goes into the event that resolves it, when there is nothing to fix
	}
	_, err := tx.exec(ctx, `INSERT INTO open_resource_findings
		SELECT $1, key, finding FROM ROWS FROM (unnest($2::bytea[]), json_array_elements($3)) AS given (key, finding)`,
		cluster, hashedKeys(stored), stored)
	return err
}

func hashedKeys(findings []change.Finding) [][]byte {
	keys := make([][]byte, len(findings))
	for i, finding := range findings {
		sum := sha256.Sum256([]byte(finding.Key()))
		keys[i] = sum[:]
	}
	return keys
}

// splitFindings parts the findings by the table that holds them.
func splitFindings(findings []change.Finding) (onTopics, onResources []change.Finding) {
	for _, finding := range findings {
		if finding.Resource == nil {
			onTopics = append(onTopics, finding)
		} else {
			onResources = append(onResources, finding)
		}
	}
	return onTopics, onResources
}
