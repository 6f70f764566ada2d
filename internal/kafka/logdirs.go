package kafka

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// sameVolumeSlack is how much may be written to a volume between a broker's looks at two directories on it.
const sameVolumeSlack = 16 << 20

// logDirs is what one broker says of its disks.
type logDirs struct {
	open        []cluster.Disk
	disk        cluster.Disk
	directories []cluster.Directory
}

type logSize = kmsg.DescribeLogDirsResponseDirTopicPartition

// logDirs hands each topic's logs in each directory to visit, less the copies that are being made.
// It can return both an answer and an error, if some directories have failed.
func (c *Client) logDirs(ctx context.Context, broker int32, request *kmsg.DescribeLogDirsRequest, visit func(topic string, logs []logSize)) (*logDirs, error) {
	response, err := as[*kmsg.DescribeLogDirsResponse](c.ask(ctx, broker, request))
	if err != nil {
		return nil, err
	}
	if err := errorFrom(broker, response.ErrorCode); err != nil {
		return nil, err
	}
	answer := &logDirs{disk: diskOf(response.Dirs)}
	answer.disk.Cordoned = allCordoned(response.Dirs)
	answer.open = volumesOf(slices.DeleteFunc(slices.Clone(response.Dirs), isCordoned))
	var failed causes
	for _, dir := range response.Dirs {
		answer.directories = append(answer.directories, directoryOf(dir))
		if err := errorFor(dir.ErrorCode, nil); err != nil {
			failed.add(fmt.Errorf("a log directory of broker %d: %w", broker, err))
			continue
		}
		for _, t := range dir.Topics {
			visit(t.Topic, slices.DeleteFunc(t.Partitions, func(log logSize) bool { return log.IsFuture }))
		}
	}
	slices.SortFunc(answer.directories, func(a, b cluster.Directory) int { return strings.Compare(a.Path, b.Path) })
	return answer, failed.err()
}

func directoryOf(dir kmsg.DescribeLogDirsResponseDir) cluster.Directory {
	volume := diskOf([]kmsg.DescribeLogDirsResponseDir{dir})
	directory := cluster.Directory{
		Path:     dir.Dir,
		Total:    volume.Total,
		Usable:   volume.Usable,
		Cordoned: dir.IsCordoned,
		Failed:   dir.ErrorCode != 0,
	}
	for _, t := range dir.Topics {
		for _, p := range t.Partitions {
			directory.Bytes += p.Size
		}
	}
	return directory
}

func logDirsRequest(broker int32, topics []cluster.Topic) *kmsg.DescribeLogDirsRequest {
	request := kmsg.NewPtrDescribeLogDirsRequest()
	request.Topics = make([]kmsg.DescribeLogDirsRequestTopic, 0, len(topics)) // nil would ask for every topic
	for _, t := range topics {
		var ids []int32
		for _, p := range t.Partitions {
			if slices.Contains(p.Replicas, broker) {
				ids = append(ids, p.ID)
			}
		}
		if len(ids) > 0 {
			request.Topics = append(request.Topics, kmsg.DescribeLogDirsRequestTopic{Topic: t.Name, Partitions: ids})
		}
	}
	return request
}

func isCordoned(dir kmsg.DescribeLogDirsResponseDir) bool { return dir.IsCordoned }

func allCordoned(dirs []kmsg.DescribeLogDirsResponseDir) bool {
	open := func(dir kmsg.DescribeLogDirsResponseDir) bool { return dir.ErrorCode == 0 && !dir.IsCordoned }
	return slices.ContainsFunc(dirs, isCordoned) && !slices.ContainsFunc(dirs, open)
}

// diskOf adds up the working directories.
func diskOf(dirs []kmsg.DescribeLogDirsResponseDir) (sum cluster.Disk) {
	for _, volume := range volumesOf(dirs) {
		sum.Total = cluster.Known(sum.Total.Value + volume.Total.Value)
		sum.Usable = cluster.Known(sum.Usable.Value + volume.Usable.Value)
	}
	return sum
}

// volumesOf lists those of the working directories. Kafka does not name volumes, so directories of the
// same capacity and free space count as one: that can understate the room, and never overstates it.
func volumesOf(dirs []kmsg.DescribeLogDirsResponseDir) (volumes []cluster.Disk) {
	for _, dir := range dirs {
		counted := slices.ContainsFunc(volumes, func(v cluster.Disk) bool {
			gap := v.Usable.Value - dir.UsableBytes
			return v.Total.Value == dir.TotalBytes && max(gap, -gap) <= sameVolumeSlack
		})
		if dir.ErrorCode != 0 || counted {
			continue
		}
		if dir.UsableBytes < 0 || dir.TotalBytes < dir.UsableBytes { // brokers before 3.3 do not say
			return nil
		}
		volumes = append(volumes, cluster.Disk{Total: cluster.Known(dir.TotalBytes), Usable: cluster.Known(dir.UsableBytes)})
	}
	return volumes
}
