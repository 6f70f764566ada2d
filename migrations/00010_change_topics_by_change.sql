-- +goose Up

-- Lets a page of changes be held to a caller's topics from either side.
CREATE INDEX change_topics_by_change ON change_topics (change_id, topic);
