-- +goose Up

-- These read the hashed payload itself, so they cover what any release has written, and no row is rewritten.
-- store/history.go repeats both expressions, and explains them.
CREATE INDEX history_by_origin ON history (split_part(split_part(payload, '"origin":"', 2), '"', 1), position);
CREATE INDEX history_of_break_glass ON history (position)
    WHERE CASE WHEN payload LIKE '%"break\_glass":true%' THEN payload::json->>'break_glass' IS NOT NULL ELSE false END;

CREATE INDEX changes_by_time ON changes (created_at);

-- The planner knows nothing of an expression until its table is sampled again.
ANALYZE history;
