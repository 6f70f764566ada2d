package apitest

import (
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var writeKeys = []kmsg.Key{
	kmsg.CreateTopics, kmsg.DeleteTopics, kmsg.CreatePartitions, kmsg.AlterConfigs, kmsg.IncrementalAlterConfigs,
	kmsg.AlterPartitionAssignments, kmsg.DeleteRecords, kmsg.OffsetCommit, kmsg.OffsetDelete, kmsg.DeleteGroups, kmsg.Produce,
	kmsg.ElectLeaders, kmsg.CreateACLs, kmsg.DeleteACLs,
	kmsg.InitProducerID, kmsg.WriteTxnMarkers,
}

func isWrite(request kmsg.Request) bool {
	return slices.Contains(writeKeys, kmsg.Key(request.Key())) && !onlyValidates(request)
}

func onlyValidates(request kmsg.Request) bool {
	field := reflect.ValueOf(request).Elem().FieldByName("ValidateOnly")
	return field.IsValid() && field.Bool()
}

func readFrame(from io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(from, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(from, frame)
	return frame, err
}

func writeFrame(to io.Writer, frame []byte) error {
	_, err := to.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...))
	return err
}

func parseRequest(frame []byte) (kmsg.Request, error) {
	r := kbin.Reader{Src: frame}
	key := r.Int16()
	request := kmsg.RequestForKey(key)
	if request == nil {
		return nil, fmt.Errorf("unknown request key %d", key)
	}
	request.SetVersion(r.Int16())
	r.Int32()          // correlation id
	r.NullableString() // client id
	if request.IsFlexible() {
		kmsg.SkipTags(&r)
	}
	return request, request.ReadFrom(r.Src)
}

// editReply returns the frame with the edits that are not nil made to its body.
func editReply(frame []byte, request kmsg.Request, edits ...func(kmsg.Response)) ([]byte, error) {
	response := request.ResponseKind()
	r := kbin.Reader{Src: frame}
	r.Int32() // correlation id
	if response.IsFlexible() && request.Key() != kmsg.ApiVersions.Int16() {
		kmsg.SkipTags(&r)
	}
	header := slices.Clone(frame[:len(frame)-len(r.Src)])
	if err := response.ReadFrom(r.Src); err != nil {
		return nil, err
	}
	for _, edit := range edits {
		if edit != nil {
			edit(response)
		}
	}
	return response.AppendTo(header), nil
}
