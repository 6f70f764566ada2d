-- +goose Up

-- Lets verification compare each event with the terms that it is found by.
CREATE INDEX history_terms_by_position ON history_terms (position);
