-- +goose Up

-- What a step has read or done that a successor could not find out again.
ALTER TABLE change_steps ADD COLUMN saved json;
