package kafka

import (
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// standbyBrokers bounds how many brokers are tried, besides the seeds, in search of a live one.
const standbyBrokers = 8

// learn records the brokers of a Metadata reply, and lets go of addresses that have left the cluster.
func (c *Client) learn(brokers []kmsg.MetadataResponseBroker) {
	addresses := make(map[int32]string, len(brokers))
	for _, b := range brokers {
		addresses[b.NodeID] = net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port)))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if maps.Equal(addresses, c.addresses) {
		return
	}
	c.addresses = addresses
	kept := slices.AppendSeq(slices.Clone(c.options.Brokers), maps.Values(addresses))
	for address, e := range c.endpoints {
		if slices.Contains(kept, address) {
			continue
		}
		e.disconnect()
		delete(c.endpoints, address)
		if c.preferred == e {
			c.preferred = nil
		}
	}
}

// endpointOf returns nil for a broker that the latest Metadata did not list.
func (c *Client) endpointOf(broker int32) *endpoint {
	c.mu.Lock()
	defer c.mu.Unlock()
	address, ok := c.addresses[broker]
	if !ok {
		return nil
	}
	return c.endpointLocked(address)
}

func (c *Client) endpointLocked(address string) *endpoint {
	if c.endpoints[address] == nil {
		c.endpoints[address] = newEndpoint(c, address)
	}
	return c.endpoints[address]
}

// knownBrokers returns the ids in the latest Metadata, split by whether they have failed lately.
func (c *Client) knownBrokers() (healthy, shunned []int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(c.addresses)) {
		if c.endpointLocked(c.addresses[id]).shunned() {
			shunned = append(shunned, id)
		} else {
			healthy = append(healthy, id)
		}
	}
	return healthy, shunned
}

// standbys returns the seeds and a sample of the known brokers, less those in except.
func (c *Client) standbys(except []*endpoint) []*endpoint {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := slices.Collect(maps.Values(c.addresses))
	rand.Shuffle(len(known), func(i, j int) { known[i], known[j] = known[j], known[i] })
	var found []*endpoint
	for _, address := range slices.Concat(c.options.Brokers, known[:min(len(known), standbyBrokers)]) {
		if e := c.endpointLocked(address); !slices.Contains(except, e) && !slices.Contains(found, e) {
			found = append(found, e)
		}
	}
	return found
}

// favourite returns the broker that answered last, or nil. Staying with one broker keeps
// successive reads from going back in time.
func (c *Client) favourite() *endpoint {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.preferred == nil || c.preferred.shunned() {
		return nil
	}
	return c.preferred
}

func (c *Client) prefer(e *endpoint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.endpoints[e.address] == e {
		c.preferred = e
	}
}
