// Package table lists every type of resource that a change can write.
package table
