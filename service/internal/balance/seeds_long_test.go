//go:build long

package balance

// seedFactor multiplies the number of clusters that each property is tried on.
const seedFactor = 6
