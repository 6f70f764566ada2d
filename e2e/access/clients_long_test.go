//go:build long

package access

import "testing"

// moreJavaClients have the entries of javaClients, and one kind more or another protocol.
var moreJavaClients = map[string]clientKind{
	"Streams exactly once":           streamsApp("classic", true),
	"Streams of the new protocol":    streamsApp("streams", false),
	"Connect worker exactly once":    connectWorker(workerSetup{exactlyOnce: true}),
	"Connect worker without storage": connectWorker(workerSetup{storageMissing: true}),
}

func TestMoreKindsOfStreamsAndConnectWorkFromTheGrantToTheRevoke(t *testing.T) {
	testGrantToRevoke(t, moreJavaClients)
}

func TestEachEntryOfStreamsAndConnectIsNeeded(t *testing.T) { testEachEntry(t, javaClients) }

func TestEachEntryOfMoreKindsOfStreamsAndConnectIsNeeded(t *testing.T) {
	testEachEntry(t, moreJavaClients)
}
