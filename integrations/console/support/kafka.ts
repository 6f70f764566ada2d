import {
  AclOperations,
  AclPermissionTypes,
  Admin,
  ConfigResourceTypes,
  IncrementalAlterConfigOperationTypes,
  ProduceAcks,
  Producer,
  ResourcePatternTypes,
  ResourceTypes,
} from '@platformatic/kafka';
import { brokers } from './shared.ts';

/** Reads and writes the brokers directly, with a client that shares no code with the service. */
export function connectToKafka() {
  const options = { clientId: 'console-test', bootstrapBrokers: brokers(), retries: 60, retryDelay: 250, timeout: 30_000 };
  const admin = new Admin(options);
  const producer = new Producer(options);
  const topicNamed = (resourceName: string) => ({ resourceType: ConfigResourceTypes.TOPIC, resourceName });

  return {
    topics: () => admin.listTopics(),

    /** The brokers of each partition. */
    async replicas(topic: string) {
      const metadata = await admin.metadata({ topics: [topic], forceUpdate: true });
      return metadata.topics.get(topic)!.partitions.map(partition => partition.replicas);
    },

    async config(topic: string, name: string) {
      const [described] = await admin.describeConfigs({ resources: [{ ...topicNamed(topic), configurationKeys: [name] }] });
      return described?.configs[0]?.value;
    },

    async setConfig(topic: string, name: string, value: string) {
      const configs = [{ name, value, configOperation: IncrementalAlterConfigOperationTypes.SET }];
      await admin.incrementalAlterConfigs({ resources: [{ ...topicNamed(topic), configs }] });
    },

    /** Who is allowed to write to exactly this topic. */
    async writers(topic: string) {
      const filter = {
        resourceType: ResourceTypes.TOPIC,
        resourceName: topic,
        resourcePatternType: ResourcePatternTypes.LITERAL,
        principal: null,
        host: null,
        operation: AclOperations.WRITE,
        permissionType: AclPermissionTypes.ALLOW,
      };
      const resources = await admin.describeAcls({ filter });
      return resources.flatMap(resource => resource.acls.map(acl => acl.principal));
    },

    /** Writes so many records of 1 KiB to each partition. */
    async produce(topic: string, counts: number[], at = Date.now()) {
      const record = { topic, value: Buffer.alloc(1024, 'x'), timestamp: BigInt(at) };
      const messages = counts.flatMap((length, partition) => Array.from({ length }, () => ({ ...record, partition })));
      await producer.send({ messages, acks: ProduceAcks.ALL });
    },

    async commit(groupId: string, topic: string, offsets: number[]) {
      const partitionOffsets = offsets.map((offset, partition) => ({ partition, offset: BigInt(offset) }));
      await admin.alterConsumerGroupOffsets({ groupId, topics: [{ name: topic, partitionOffsets }] });
    },

    async committed(groupId: string) {
      const [group] = await admin.listConsumerGroupOffsets({ groups: [groupId] });
      const partitions = group!.topics.flatMap(topic => topic.partitions);
      return partitions.sort((a, b) => a.partitionIndex - b.partitionIndex).map(partition => Number(partition.committedOffset));
    },

    close: () => Promise.all([admin.close(), producer.close()]),
  };
}
