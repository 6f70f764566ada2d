import { Admin, ConfigResourceTypes, IncrementalAlterConfigOperationTypes, ProduceAcks, Producer } from '@platformatic/kafka';
import { brokers } from '../../../../test-support/index.ts';

/** What applications do to Kafka behind the service's back. */
export function connectToKafka() {
  const options = { clientId: 'browser-test', bootstrapBrokers: brokers(), retries: 60, retryDelay: 250, timeout: 30_000 };
  const [admin, producer] = [new Admin(options), new Producer(options)];
  const groups = new Set<string>();
  return {
    /** Writes so many records of 1 KiB to each partition. */
    async produce(topic: string, counts: number[]) {
      const value = Buffer.alloc(1024, 'x');
      for (const [partition, length] of counts.entries()) {
        const messages = Array.from({ length }, () => ({ topic, partition, value }));
        // End offsets count a record only once it is replicated. The client ignores acks among its own options.
        if (length > 0) await producer.send({ messages, acks: ProduceAcks.ALL });
      }
    },
    async commit(groupId: string, topic: string, offsets: number[]) {
      groups.add(groupId);
      const partitionOffsets = offsets.map((offset, partition) => ({ partition, offset: BigInt(offset) }));
      await admin.alterConsumerGroupOffsets({ groupId, topics: [{ name: topic, partitionOffsets }] });
    },
    async setConfig(topic: string, name: string, value: string) {
      const configs = [{ name, value, configOperation: IncrementalAlterConfigOperationTypes.SET }];
      await admin.incrementalAlterConfigs({ resources: [{ resourceType: ConfigResourceTypes.TOPIC, resourceName: topic, configs }] });
    },
    async cleanUp(topics: string[]) {
      try {
        if (groups.size > 0) await admin.deleteGroups({ groups: [...groups] });
        if (topics.length > 0) await admin.deleteTopics({ topics });
      } finally {
        await Promise.all([admin.close(), producer.close()]);
      }
    },
  };
}
