package demo

import (
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const diskBytes = 100 << 30

// serveDisks answers DescribeLogDirs in place of kfake, whose disks have more room than capacity and so read as unknown.
// A request for every topic is left to kfake, which has no other way to list them.
func serveDisks(fake *kfake.Cluster) {
	fake.ControlKey(kmsg.DescribeLogDirs.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		request, ok := r.(*kmsg.DescribeLogDirsRequest)
		if !ok || request.Topics == nil {
			return nil, nil, false
		}
		dir := kmsg.NewDescribeLogDirsResponseDir()
		dir.Dir = "/var/lib/kafka"
		dir.TotalBytes = diskBytes
		dir.UsableBytes = diskBytes * 3 / 4
		for _, asked := range request.Topics {
			topic := kmsg.DescribeLogDirsResponseDirTopic{Topic: asked.Topic}
			for _, id := range asked.Partitions {
				if info := fake.PartitionInfo(asked.Topic, id); info != nil {
					topic.Partitions = append(topic.Partitions, kmsg.DescribeLogDirsResponseDirTopicPartition{Partition: id, Size: info.NumBytes})
				}
			}
			dir.Topics = append(dir.Topics, topic)
		}
		response := kmsg.NewPtrDescribeLogDirsResponse()
		response.Version = request.Version
		response.Dirs = []kmsg.DescribeLogDirsResponseDir{dir}
		return response, nil, true
	})
}
