package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// sameVolumeSlack is how much may be written to a volume between a broker's looks at two directories on it.
const sameVolumeSlack = 16 << 20

// logDirs is what one broker holds.
type logDirs struct {
	open        []cluster.Disk
	sizes       map[cluster.TopicPartition]int64
	disk        cluster.Disk
	directories []cluster.Directory
}

// Sizes reads the sizes of the view's topics and the disks of its brokers, with one request a broker.
// It returns what could be read, and an error that says why the rest is missing.
func (c *Client) Sizes(ctx context.Context, view cluster.View) (cluster.Sizes, error) {
	var missing causes
	answers := make([]*logDirs, len(view.Brokers))
	sideBySide(view.Brokers, func(i int, broker cluster.Broker) {
		var err error
		answers[i], err = c.logDirs(ctx, broker.ID, logDirsRequest(broker.ID, view.Topics))
		missing.add(err)
	})

	sizes := cluster.Sizes{
		Partitions:  map[cluster.TopicPartition]cluster.Size{},
		Disks:       map[int32]cluster.Disk{},
		Directories: map[int32][]cluster.Directory{},
		Replicas:    map[int32]map[cluster.TopicPartition]int64{},
	}
	held := make(map[int32]*logDirs, len(answers))
	for i, answer := range answers {
		id := view.Brokers[i].ID
		held[id] = answer
		if answer == nil {
			continue
		}
		sizes.Disks[id] = answer.disk
		sizes.Directories[id] = answer.directories
		if !slices.ContainsFunc(answer.directories, func(dir cluster.Directory) bool { return dir.Failed }) {
			sizes.Replicas[id] = answer.sizes
		}
	}
	for _, t := range view.Topics {
		for _, p := range t.Partitions {
			key := cluster.TopicPartition{Topic: t.Name, Partition: p.ID}
			if size := sizeOf(key, p, held, &missing); size != (cluster.Size{}) {
				sizes.Partitions[key] = size
			}
		}
	}
	return sizes, missing.err()
}

// sizeOf adds up a partition's replicas. A broker that was asked and failed is nil in held.
func sizeOf(key cluster.TopicPartition, p cluster.Partition, held map[int32]*logDirs, missing *causes) cluster.Size {
	if p.Offline() {
		missing.add(errOffline)
	}
	size := cluster.Size{Total: cluster.Figure{Known: len(p.Replicas) > 0}}
	var outOfSync []int64 // their sizes; 0 for one that could not be read
	for _, replica := range p.Replicas {
		var figure cluster.Figure
		if dirs, asked := held[replica]; !asked {
			missing.add(fmt.Errorf("broker %d holds replicas and is down", replica))
		} else if dirs != nil {
			if figure.Value, figure.Known = dirs.sizes[key]; !figure.Known {
				missing.add(fmt.Errorf("broker %d has no log yet for some of its replicas", replica))
			}
		}
		size.Total = size.Total.Plus(figure)
		if replica == p.Leader {
			size.Leader = figure
		}
		if !slices.Contains(p.ISR, replica) {
			outOfSync = append(outOfSync, figure.Value)
		}
	}
	for _, copied := range outOfSync {
		size.Behind += max(0, size.Leader.Value-copied)
	}
	return size
}

// logDirs can return both an answer and an error, if some directories have failed.
func (c *Client) logDirs(ctx context.Context, broker int32, request *kmsg.DescribeLogDirsRequest) (*logDirs, error) {
	response, err := as[*kmsg.DescribeLogDirsResponse](c.ask(ctx, broker, request))
	if err != nil {
		return nil, err
	}
	if err := errorFrom(broker, response.ErrorCode); err != nil {
		return nil, err
	}
	answer := &logDirs{sizes: map[cluster.TopicPartition]int64{}, disk: diskOf(response.Dirs)}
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
			for _, p := range t.Partitions {
				if !p.IsFuture {
					answer.sizes[cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = p.Size
				}
			}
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
	request.Topics = []kmsg.DescribeLogDirsRequestTopic{} // nil would ask for every topic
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

// errOffline names no topic, like every reason for a missing figure: all callers are shown them.
var errOffline = errors.New("some partitions have no leader")
