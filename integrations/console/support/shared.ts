export { brokers, eventually, freePort, randomId } from '../../backstage/test-support/environment.ts';
export { startKafkaLink } from '../../backstage/test-support/kafkaLink.ts';
export { startService } from '../../backstage/test-support/service.ts';
